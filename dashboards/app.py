"""The page: play, pause, step and reset a live population."""

import threading

import solara

from . import server
from .live import Live


@solara.component  # type: ignore[untyped-decorator]
def Page() -> None:
    """The controls, the network and the convergence plot. Each tab has its own model."""
    live = solara.use_memo(lambda: Live(server.opening[0]), [])
    frame, show = solara.use_state(solara.use_memo(live.frame, []))
    output, set_output = solara.use_state(next(iter(live.outputs)))
    playing, set_playing = solara.use_state(False)
    resets, set_resets = solara.use_state(0)
    turn = solara.use_memo(threading.Lock, [])

    def play(cancel: threading.Event) -> None:
        while playing and not cancel.wait(0.01):
            with turn:
                latest = live.play()
                show(latest)
            if not latest.running:
                set_playing(False)
                return

    def rewind(cancel: threading.Event) -> None:
        if resets:
            with turn:  # after any frame that the play loop is still drawing
                show(live.reset())

    def reset() -> None:
        set_playing(False)
        set_resets(resets + 1)

    def colour_by(choice: str) -> None:
        set_output(choice)
        show(live.frame(choice))

    threads = [
        solara.use_thread(play, [playing], intrusive_cancel=False),
        solara.use_thread(rewind, [resets], intrusive_cancel=False),
    ]

    solara.Title("otpop")
    with solara.AppBar():
        solara.Text(frame.place, style="font-variant-numeric: tabular-nums; margin-right: 16px")
    with solara.Column(style="padding: 16px 24px; max-width: 1340px; margin: 0 auto"):
        if live.scenario.description:
            solara.Text(live.scenario.description, style="color: #555")
        with solara.Row(style="align-items: center"):
            solara.Button(
                "Pause" if playing else "Play",
                on_click=lambda: set_playing(not playing),
                icon_name="mdi-pause" if playing else "mdi-play",
                color="primary",
                disabled=not frame.running,
                style="width: 110px",
            )
            solara.Button(
                "Step",
                on_click=lambda: show(live.step()),
                icon_name="mdi-step-forward",
                disabled=playing or not frame.running,
            )
            solara.Button("Reset", on_click=reset, icon_name="mdi-restore")
            solara.Select(
                "Colour the network by",
                list(live.outputs),
                output,
                colour_by,
                style="max-width: 340px; margin-left: 24px",
            )
        for thread in threads:
            if thread.error:
                solara.Error(str(thread.error))
        with solara.Columns([52, 75], gutters=False):
            solara.Image(frame.network, width="100%")
            solara.Image(frame.timeline, width="100%")
