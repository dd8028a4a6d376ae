"""`seesay serve`: describe photos in a browser or over HTTP."""

from typing import Annotated

from typer import Option

from seesay.cli.page_options import Port, Prompts, WordingFile, print_wording_option


def serve(
    model: Annotated[
        str,
        Option(help="A bundled name, a folder or a Hugging Face repo id."),
    ] = "en",
    port: Port = 8000,
    host: Annotated[
        str,
        Option(help="0.0.0.0 lets other devices in, with no password."),
    ] = "127.0.0.1",
    voice: Annotated[str | None, Option(help="In place of the model's own.")] = None,
    any_kind: Annotated[
        bool,
        Option("--any-kind", help="Describe even what seems not to be a photo."),
    ] = False,
    allow_origin: Annotated[
        list[str] | None,
        Option(
            metavar="ORIGIN",
            help="Let pages of this site call the server, such as https://example.org. Repeat it.",
        ),
    ] = None,
    queue: Annotated[
        int,
        Option(min=0, max=1000, help="Pictures that may wait. More are refused with 503."),
    ] = 16,
    wording: WordingFile = None,
    prompts: Prompts = None,
    _print: Annotated[bool, print_wording_option("seesay.web", "describe.toml")] = False,
) -> None:
    """Serve a page that describes a photo in words, in phones and aloud, and POST /describe for programs.

    Example: seesay serve --port 8000, then: curl -F image=@photo.jpg http://127.0.0.1:8000/describe
    """
    from seesay.errors import require

    server = require("seesay.web.server", "web", "seesay serve")
    from seesay.captioner import Captioner
    from seesay.web.describe_app import describe_app

    app = describe_app(
        Captioner(model, voice, any_kind=any_kind),
        wording,
        prompts,
        allow_origin or (),
        queue,
    )
    listener, address = server.listen(host, port)
    print(f"Open {address}", flush=True)
    server.run(app, listener)
