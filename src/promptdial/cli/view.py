"""`view`."""

from promptdial.cli.arguments import StudyPath, opened
from promptdial.cli.collect import Port
from promptdial.cli.terminal import say


def view(study_file: StudyPath, port: Port = 8082) -> None:
    """Browse every request, reply and score, starting where groups differ most."""
    with opened(study_file) as study:
        from promptdial.web.access import LOOPBACK, new_token
        from promptdial.web.serving import serve
        from promptdial.workflows.answers.view.site import view_site

        token = new_token()

        def announce(url: str) -> None:
            say(f"The answers are at {url}?token={token}", "Ctrl-C stops it.")

        with view_site(study, token) as site:
            serve(site, LOOPBACK, port, announce)
