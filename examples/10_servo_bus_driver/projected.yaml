# Without a sense of objects no effect can be checked, so a run ends `projected` at best, never `succeeded`.
policy_id: blind
effect_assurance: projected
