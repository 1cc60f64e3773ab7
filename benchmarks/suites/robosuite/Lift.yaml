program_id: lift
program: {kind: invoke, call: {kind: pick, object: cube_main}}
