"""Loading a network with transformers."""

from pathlib import Path
from typing import Any

from seesay.errors import SeesayError, require


def from_pretrained(class_name: str, name: str, folder: Path, **overrides: Any) -> tuple[Any, list[str]]:
    """The network `name` in float32, and the weights that its files lack. The files may hold other parts too."""
    transformers = require("transformers", "train", f"Running {name}")
    logging = transformers.logging
    verbosity, bars = logging.get_verbosity(), logging.is_progress_bar_enabled()
    logging.set_verbosity_error()  # it would list every weight of the parts left out
    logging.disable_progress_bar()
    try:
        network, report = getattr(transformers, class_name).from_pretrained(
            folder, trust_remote_code=False, local_files_only=True, output_loading_info=True, **overrides
        )
    except Exception as error:  # each file format raises errors of its own
        raise wrong_weights(folder, name, error) from error
    finally:
        logging.set_verbosity(verbosity)
        if bars:
            logging.enable_progress_bar()
    return network.float().eval(), sorted(report["missing_keys"])


def wrong_weights(path: Path, name: str, detail: object) -> SeesayError:
    return SeesayError(f"{path} does not hold the weights of {name} ({detail}). Delete it and download it again.")
