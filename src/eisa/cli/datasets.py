"""`eisa collect`, `eisa render` and `eisa cut`, and `eisa replay` of a dataset."""

from typing import Annotated, Any, NoReturn

import typer

import eisa
from eisa.cli import options
from eisa.cli.libero import CAMERAS, Libero, check_exportable
from eisa.cli.progress import LiveProgress
from eisa.cli.terminal import EXIT_STATUS, Line, guarded, print_json, print_lines
from eisa.cli.wordings import wording_lines

commands = typer.Typer()
MOST_LISTED = 20
FIXED_LAYOUT = Line(
    "note",
    "the objects start in the same places in every episode, so a policy can succeed without looking; "
    "to move them, give --scene an env.yaml with a randomize_rigid_object_pose event",
    "yellow",
)
Folder = Annotated[str, typer.Argument(metavar="DIR", help="A dataset's folder.")]
Out = Annotated[str, typer.Option(metavar="DIR", help="The dataset's folder. The same command goes on with it.")]
Cameras = Annotated[
    list[str] | None,
    typer.Option(
        metavar="NAME[:WxH]|FILE",
        help="Video from scene, wrist, a camera of the scene or a file of cameras. "
        "NAME_depth and NAME_segmentation give those. May be repeated.",
    ),
]
Moved = Annotated[str | None, typer.Option(metavar="FILE", help="For a dataset of 0.1.0, where its file is now.")]
ObjectPoses = Annotated[
    bool | None,
    typer.Option(
        "--object-poses/--no-object-poses",
        help="Give LeRobot the objects' true poses, which it makes an input of a policy.",
        show_default="only without cameras",
    ),
]


@commands.command()
@options.shared(
    **options.TASK | {"seed": options.FirstSeed},
    disturb=options.Disturb,
    driver=options.Driver,
    perception=options.Perception,
    **options.LOOKS,
    wordings=options.Wordings,
    **options.POOL,
)
def collect(
    task: options.TaskOrSentence,
    episodes: Annotated[int, typer.Option(metavar="N", help="How many the dataset is to hold.")],
    out: Out,
    fps: Annotated[
        int | None, typer.Option(metavar="N", help="Frames a second, 5 to 50.", show_default="the control rate")
    ] = None,
    actions: options.Actions = None,
    viewpoint: options.Viewpoint = "robot",
    camera: Cameras = None,
    object_poses: ObjectPoses = None,
    vary: Annotated[bool, typer.Option(help="Let seeds vary the start, the grasp, the motion and the looks.")] = True,
    noise: Annotated[
        float, typer.Option(metavar="LEVEL", help="Push the arm and let grasps slip, to record corrections: 0 to 3.")
    ] = 0.0,
    keep_failures: Annotated[bool, typer.Option("--keep-failures", help="Accept them too, labeled.")] = False,
    libero: Libero = None,
    as_json: options.Json = False,
    **shared: Any,
) -> None:
    """Collect verified demonstrations as a LeRobot dataset."""
    with guarded(as_json), LiveProgress(quiet=as_json) as progress:
        if libero:
            check_exportable(libero, out, shared["driver"])
        done = eisa.collect(
            task,
            episodes=episodes,
            out=out,
            fps=fps,
            actions=actions,
            viewpoint=viewpoint,
            cameras=camera or (CAMERAS if libero else ()),
            object_poses=object_poses,
            vary=vary,
            noise=noise,
            keep_failures=keep_failures,
            on_progress=progress.count,
            **shared,
        )
        exported = None
        if libero and done.status == "succeeded":
            exported = eisa.export(out, format="libero", out=libero, on_progress=progress.count)
    rate = f"{done.added} in {done.seconds:.1f} s" if done.added else "none"
    share = done.verified / done.attempts
    lines = [Line("yield", f"{done.verified} of {done.attempts} attempts verified ({share:.0%})")]
    for cause in done.causes:
        lines.append(Line(f"  {cause.count} x {cause.code}", f"seed {cause.seed}: {cause.example}", "yellow"))
    lines += [FIXED_LAYOUT] if done.fixed_layout and done.episodes > 1 else []
    lines += wording_lines(done.wordings) if done.episodes else []
    lines += _video_lines(done.rendered) if done.rendered and done.rendered.videos else []
    if done.rendered and not done.rendered.videos:
        lines.append(Line("look at", str(done.rendered.contact_sheet)))
    lines.append(Line("dataset", f"{done.folder} has {done.episodes} episodes, {done.frames} frames; added {rate}"))
    if exported:
        lines += [Line("note", note, "yellow") for note in exported.notes]
        lines.append(Line("libero", f"{exported.path} has {exported.episodes} demonstrations, {exported.frames} steps"))
    lines += [Line(done.status, done.error.message, "bold red")] if done.error else []
    _finish(done.to_dict() if as_json else lines, EXIT_STATUS[done.status])


@commands.command()
@options.shared(robot=Moved, scene=Moved, **options.POOL)
def render(
    dataset: Folder,
    camera: Cameras = None,
    object_poses: ObjectPoses = None,
    pose_width: Annotated[
        int | None, typer.Option(metavar="N", help="Pad those poses to N values, so that different scenes merge.")
    ] = None,
    as_json: options.Json = False,
    **shared: Any,
) -> None:
    """Add cameras to a dataset, and render each video that it lacks."""
    with guarded(as_json), LiveProgress(quiet=as_json) as progress:
        done = eisa.render(
            dataset,
            cameras=camera or (),
            object_poses=object_poses,
            pose_width=pose_width,
            on_progress=progress.count,
            **shared,
        )
    _finish(done.to_dict() if as_json else _video_lines(done), 1 if done.unseen else 0)


@commands.command()
def cut(
    dataset: Folder,
    opcode: Annotated[list[str], typer.Option(metavar="NAME", help="Such as GRASP. May be repeated.")],
    out: Out,
    as_json: options.Json = False,
) -> None:
    """Cut an atomic skill out of a dataset: each use of an opcode becomes an episode."""
    with guarded(as_json), LiveProgress(quiet=as_json) as progress:
        done = eisa.cut(dataset, opcodes=opcode, out=out, on_progress=progress.count)
    line = Line("dataset", f"{done.folder} has {done.episodes} episodes, {done.frames} frames")
    _finish(done.to_dict() if as_json else [line])


def replay(dataset: str, as_json: bool, **given: Any) -> NoReturn:
    """Does `eisa replay` for a dataset, and exits."""
    with guarded(as_json), LiveProgress(quiet=as_json) as progress:
        done = eisa.replay_dataset(dataset, on_progress=progress.count, **given)
    lines = [Line("note", note, "yellow") for note in done.notes]
    for rerun in done.different[:MOST_LISTED]:
        lines.append(Line(f"episode {rerun.episode}", "; ".join(rerun.mismatches), "red"))
    tally = f"{done.succeeded} of {done.episodes} episodes replay to success, and {done.exact} to the bit"
    if done.different:
        tally += f"; {len(done.different)} are not as stored"
    lines.append(Line(done.status, tally, "bold red" if done.different else "bold green"))
    _finish(done.to_dict() if as_json else lines, 1 if done.different else 0)


def _video_lines(done: "eisa.Rendered") -> list[Line]:
    if not done.videos:
        return [Line("videos", "none was missing")]
    rate = f"{done.pictures / done.seconds:.0f} pictures a second"
    lines = [Line("videos", f"{done.videos} drawn in {done.seconds:.1f} s, {rate}, by {done.renderer}")]
    lines += [Line(f"episode {each.episode}", each.cause, "red") for each in done.unseen[:MOST_LISTED]]
    if done.unseen:
        cause = f"the videos of {len(done.unseen)} episodes do not show the task; add a camera that sees the work"
        lines.append(Line("unseen", cause, "bold red"))
    return [*lines, Line("look at", str(done.contact_sheet))]


def _finish(result: dict[str, Any] | list[Line], status: int = 0) -> NoReturn:
    print_json(result) if isinstance(result, dict) else print_lines(result)
    raise typer.Exit(status)
