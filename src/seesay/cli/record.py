"""`seesay record`."""

import io
import sys
from pathlib import Path
from typing import Annotated

from typer import Argument, Option, secho

from seesay.cli.page_options import Port, Prompts, WordingFile, print_wording_option

_WHITE, _BLACK = 231, 16  # of a terminal's 256 colours, which themes leave alone


def record(
    out: Annotated[Path, Option(metavar="FOLDER", help="The corpus. Give the same folder to go on another day.")],
    pictures: Annotated[Path | None, Argument(help="A folder of pictures to describe.")] = None,
    model: Annotated[str | None, Option(help="Speakers hear this model's description, and correct it.")] = None,
    host: Annotated[
        str | None, Option(help="Serve HTTPS here, and print a QR code. 0.0.0.0 lets in phones on this network.")
    ] = None,
    port: Port = 8002,
    wording: WordingFile = None,
    prompts: Prompts = None,
    withdraw: Annotated[
        str | None, Option(metavar="SPEAKER", help="Only note that they withdraw, and say what to make again.")
    ] = None,
    _print: Annotated[bool, print_wording_option("seesay.fieldwork", "record.toml")] = False,
) -> None:
    """Serve a page on which speakers describe pictures aloud, and collect their takes as a corpus.

    Example: seesay record pictures --out fieldwork --host 0.0.0.0
    """
    from seesay.errors import UsageError, require
    from seesay.fieldwork.consent import set_consent
    from seesay.fieldwork.store import Store

    if withdraw is not None:
        lines = set_consent(Store(out), withdraw, [], withdrawn=True)
        print(f"{withdraw} has withdrawn: no command will use their takes.", *lines, sep="\n")
        return
    if pictures is None:
        raise UsageError("Name the folder of pictures to describe, as in: seesay record pictures --out fieldwork")
    server = require("seesay.web.server", "web", "seesay record")
    record_app = require("seesay.web.record_app", "web", "seesay record").record_app
    from seesay.captioner import Captioner
    from seesay.fieldwork.network import addresses, certificate
    from seesay.fieldwork.offers import Offers
    from seesay.fieldwork.recording import Recorder
    from seesay.reports.kit.wording import default_wording

    english = default_wording("seesay.fieldwork", "record.toml")
    captioner = Captioner(model) if model else None
    folder = captioner.folder if captioner else None
    words = english.changed(wording, prompts).voiced(english.texts, pack=folder.path if folder else None)
    name, *other_names = addresses(host or "127.0.0.1")
    listener, address = server.listen(host or "127.0.0.1", port, https=bool(host), name=name)
    with listener:
        offers, store = Offers(pictures, out, folder), Store.open_or_create(out)
        app = record_app(Recorder(store, offers, captioner), words, address)
        pem = certificate(store.private, name) if host else None
        register = store.register()
        with offers.comparing():
            link = f"{address}r/{register.link}/"
            print(f"Speakers open {link}\nYour own view is {address}linguist/{register.token}/", flush=True)
            if host:
                _show_to_phones(link, other_names)
            server.run(app, listener, pem)


def _show_to_phones(link: str, other_names: list[str]) -> None:
    import segno

    code = io.StringIO()
    segno.make(link).terminal(code, compact=True)
    for line in code.getvalue().splitlines():
        # The letters are the code's light squares. Some phones cannot read it inverted, as on a light terminal.
        secho(line, fg=_WHITE, bg=_BLACK, color=True)
    print("Turn mobile data off on each phone, or it may look for this computer on the internet.")
    print("A phone warns once that it does not know the certificate. Choose Advanced (or Details), and go on.")
    if other_names:
        print(f"If phones cannot connect, give --host another of this computer's addresses: {', '.join(other_names)}")
    sys.stdout.flush()
