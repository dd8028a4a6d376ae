"""Reading pictures as people have them, into upright 8-bit RGB."""

import io
import os
import re
import warnings
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import BinaryIO, TypeAlias

import numpy as np
from PIL import ExifTags, Image, ImageFilter, UnidentifiedImageError

from seesay.errors import MissingExtraError, SeesayError, counted, first_few, require, warn

PictureSource: TypeAlias = str | os.PathLike[str] | bytes | BinaryIO | Image.Image | np.ndarray

MAX_PIXELS = 200_000_000
PICTURE_SUFFIXES = frozenset(
    {".jpg", ".jpeg", ".jpe", ".jfif", ".png", ".webp", ".heic", ".heif", ".hif", ".avif"}
    | {".gif", ".tif", ".tiff", ".bmp"}
)
# Drawings, documents, camera raw files, rarer formats and films: a user may take them for pictures.
UNREAD_SUFFIXES = frozenset(
    f".{suffix}"
    for group in (
        "svg svgz eps ps ai wmf emf odg psd xcf kra pdf djvu doc docx odt ppt pptx odp",
        "raw dng cr2 cr3 crw nef nrw arw sr2 orf rw2 raf pef srw x3f",
        "jxl jp2 j2k jpx jxr apng mpo ico icns tga pcx ppm pgm pbm pnm qoi exr hdr dds dcm fits",
        "mp4 m4v mov avi mkv wmv mpg mpeg mts",
    )
    for suffix in group.split()
)

_FORMATS = ("JPEG", "PNG", "GIF", "BMP", "WEBP", "TIFF", "AVIF")  # none of them starts another program
_SIGNATURE = re.compile(
    rb"\xff\xd8\xff|\x89PNG|GIF8|BM.{4}\0{4}|RIFF.{4}WEBP|II\*\0|MM\0\*|.{4}ftyp(avi[fs]|hei|hev|m[is]f1)", re.S
)
_HEIC = re.compile(rb".{4}ftyp(hei|hev|m[is]f1)", re.S)
_TURNS = {
    2: Image.Transpose.FLIP_LEFT_RIGHT,
    3: Image.Transpose.ROTATE_180,
    4: Image.Transpose.FLIP_TOP_BOTTOM,
    5: Image.Transpose.TRANSPOSE,
    6: Image.Transpose.ROTATE_270,
    7: Image.Transpose.TRANSVERSE,
    8: Image.Transpose.ROTATE_90,
}
_TOO_LARGE = f"it has over {MAX_PIXELS // 10**6} megapixels. Scale it down first"

# Pillow's own limit is below what phones now make, and its warnings about metadata are of no use here.
if Image.MAX_IMAGE_PIXELS:
    Image.MAX_IMAGE_PIXELS = max(Image.MAX_IMAGE_PIXELS, MAX_PIXELS)
warnings.filterwarnings("ignore", module=r"PIL\.(Image|TiffImagePlugin|JpegImagePlugin)$")


class PictureError(SeesayError):
    """A picture that cannot be read. The message is one line, with its name and the cause."""


def unreadable(source: PictureSource, cause: str | Exception) -> PictureError:
    """The error for a picture, from its cause in words or from what opening or decoding it raised."""
    name = os.fspath(source) if isinstance(source, str | os.PathLike) else "the picture"
    return PictureError(f"Cannot read {name}: {cause if isinstance(cause, str) else _in_words(cause)}.")


def rereadable(source: PictureSource) -> str | os.PathLike[str] | bytes | Image.Image | np.ndarray:
    """The source in a form that can be loaded twice: an open file becomes its bytes."""
    if isinstance(source, str | os.PathLike | bytes | Image.Image | np.ndarray):
        return source
    if isinstance(source, io.TextIOBase) or not hasattr(source, "read"):
        kinds = "a path, bytes, a binary file, a PIL image or an array"
        raise SeesayError(f"A picture is {kinds}, not {type(source).__name__}.")
    return source.read()


def load_picture(source: PictureSource, at_least: int | None = None) -> Image.Image:
    """Read a picture, whatever its name says it is. Of an animation or a set of pages, take the first.

    With `at_least`, a large JPEG is decoded at a reduced size whose sides are no shorter than that.
    """
    source = rereadable(source)
    try:
        if isinstance(source, np.ndarray):
            return _decode(_from_array(source), source)
        if isinstance(source, Image.Image):
            return _decode(source, source)
        with io.BytesIO(source) if isinstance(source, bytes) else open(source, "rb") as stream:
            picture = _open(stream if stream.seekable() else io.BytesIO(stream.read()), source)
            if at_least and picture.format in ("JPEG", "MPO"):
                picture.draft(None, (at_least, at_least))
            return _decode(picture, source)
    except PictureError:
        raise
    except Exception as error:  # decoders raise errors of many kinds on damaged files
        raise unreadable(source, error) from error


def picture_bytes(source: PictureSource, longest: int) -> bytes:
    """An upright JPEG no larger than `longest` a side, without the original's metadata (place, owner)."""
    picture = load_picture(source, at_least=longest)
    picture.thumbnail((longest, longest), Image.Resampling.LANCZOS)
    picture.info = {}
    stream = io.BytesIO()
    picture.save(stream, "JPEG", quality=88)
    return stream.getvalue()


def find_pictures(paths: Iterable[str | os.PathLike[str]]) -> Iterator[Path]:
    """Each path that is no folder, as it is, and the pictures at any depth in each folder, by name.

    A folder with no pictures is yielded itself, so that reading it reports the fault like any other.
    """
    for path in map(Path, paths):
        found = _pictures_in(path) if os.path.isdir(path) else iter(())
        yield next(found, path)
        yield from found


def _in_words(error: Exception) -> str:
    match error:
        case FileNotFoundError():
            return "there is no such file. Check the name and the folder"
        case IsADirectoryError():
            return "it is a folder with no pictures in it. Name another"
        case MissingExtraError():
            return str(error)
        case Image.DecompressionBombError():
            return _TOO_LARGE
        case MemoryError():
            return "there is not enough memory for it. Scale it down first"
        case OSError(strerror=str(reason)) if error.filename:
            return f"{reason.lower()}. Check the name and its permissions"
    return "the file is damaged or cut short. Copy or export it again"


def _pictures_in(folder: Path) -> Iterator[Path]:
    def skipped(error: OSError) -> None:
        warn(f"Cannot look into {error.filename}: {error.strerror}.")

    others = []
    for parent, folders, names in os.walk(folder, onerror=skipped):
        folders[:] = sorted(name for name in folders if not name.startswith((".", "__MACOSX", "@eaDir")))
        for name in sorted(names):
            path = Path(parent, name)
            if name.startswith("."):
                continue
            if _is_picture(path):
                yield path
            elif path.suffix.lower() in UNREAD_SUFFIXES:
                others.append(str(path))
    if others:
        warn(skipped_formats(others))


def skipped_formats(names: list[str]) -> str:
    return (
        f"Skipped {counted(len(names), 'file')} in a format that seesay does not read: "
        f"{first_few(names)}. Export pictures as JPEG or PNG."
    )


def _is_picture(path: Path) -> bool:
    if path.suffix.lower() in PICTURE_SUFFIXES:
        return path.is_file() or not path.exists()  # a broken link is reported; a pipe would block
    if path.suffix[1:].isalpha() or not path.is_file():  # camera raw files, too, begin like a TIFF
        return False
    with suppress(OSError), path.open("rb") as stream:
        return bool(_SIGNATURE.match(stream.read(16)))
    return False


def _open(stream: BinaryIO, source: PictureSource) -> Image.Image:
    head = stream.read(256)
    stream.seek(0)
    if not head:
        raise unreadable(source, "the file is empty. Copy or export it again")
    if _HEIC.match(head) and not _is_avif(head):
        require("pillow_heif", "media", "HEIC").register_heif_opener()
        return Image.open(stream, formats=["HEIF"])
    try:
        return Image.open(stream, formats=_FORMATS)
    except (UnidentifiedImageError, KeyError):  # KeyError: this Pillow has no AVIF
        if _SIGNATURE.match(head):
            raise
        known = "JPEG, PNG, WebP, HEIC, AVIF, GIF, TIFF or BMP"
        raise unreadable(source, f"it is not a {known} picture. Export it as one of these") from None


def _is_avif(head: bytes) -> bool:
    """AVIF and HEIC share a container. Either may give the general brand first, and its own later."""
    brands = head[8 : int.from_bytes(head[:4])]
    return b"avif" in brands or b"avis" in brands


def _from_array(array: np.ndarray) -> Image.Image:
    if array.ndim not in (2, 3) or array.shape[2:] not in ((), (1,), (3,), (4,)) or not array.size:
        raise unreadable(array, f"its shape is {array.shape}. Give height x width, with 1, 3 or 4 channels last")
    white = {"f": 1, "b": 1}.get(array.dtype.kind, 65535 if array.dtype == np.uint16 else 255)
    if not ((array >= 0) & (array <= white)).all():
        raise unreadable(array, f"an array of {array.dtype} must hold values from 0 to {white}. Scale it first")
    levels = array if array.dtype == np.uint8 else (array * (255 / white)).round().astype(np.uint8)
    return Image.fromarray(levels[:, :, 0] if levels.shape[2:] == (1,) else levels)


def _decode(picture: Image.Image, source: PictureSource) -> Image.Image:
    if picture.width * picture.height > MAX_PIXELS:
        raise unreadable(source, _TOO_LARGE)
    if not picture.width or not picture.height:
        raise unreadable(source, "it has no pixels. Export it again")
    picture.load()
    turn = None
    with suppress(Exception):  # damaged metadata does not spoil the pixels
        turn = _TURNS.get(picture.getexif().get(ExifTags.Base.Orientation, 1))
    rgb = _to_rgb(picture)
    rgb.info = {}  # or a second reading would turn it again
    return rgb if turn is None else rgb.transpose(turn)


def _to_rgb(picture: Image.Image) -> Image.Image:
    if picture.mode.startswith(("I", "F")):
        picture = _to_eight_bits(picture)
    if picture.mode == "CMYK" and picture.info.get("icc_profile"):
        from PIL import ImageCms

        with suppress(ImageCms.PyCMSError):
            profile = io.BytesIO(picture.info["icc_profile"])
            srgb = ImageCms.createProfile("sRGB")
            picture = ImageCms.profileToProfile(picture, profile, srgb, outputMode="RGB") or picture  # type: ignore[arg-type]
    if picture.has_transparency_data:
        colours = (picture.convert("LA") if picture.mode == "La" else picture).convert("RGBA")
        page = Image.new("RGB", picture.size, "black" if _vanishes_on_white(colours) else "white")
        page.paste(colours, mask=colours)
        return page
    return picture.convert("RGB")


def _vanishes_on_white(picture: Image.Image) -> bool:
    """Whether most of what shows, and most of its outline, is white, as in a logo for dark pages."""
    small = picture.resize((min(picture.width, 512), min(picture.height, 512)), Image.Resampling.NEAREST)
    alpha = small.getchannel("A")
    shown, light = np.asarray(alpha) > 32, np.asarray(small.convert("L")) > 224
    outline = shown & (np.asarray(alpha.filter(ImageFilter.MinFilter(3))) <= 32)
    return bool(outline.any() and light[shown].mean() > 0.5 and light[outline].mean() > 0.5)


def _to_eight_bits(picture: Image.Image) -> Image.Image:
    """Scale deep grey values, which Pillow's own conversion would clip to white."""
    values = np.nan_to_num(np.asarray(picture, np.float32), posinf=0, neginf=0)
    peak = float(values.max())
    depths = (4095, 65535) if picture.mode.startswith("I;16") else (1, 255, 4095, 65535)
    white = next((depth for depth in depths if peak <= depth), peak)
    grey = (values * (255 / white)).clip(0, 255).round().astype(np.uint8)
    if "transparency" in picture.info:
        grey[values == picture.info["transparency"]] = 255
    return Image.fromarray(grey)
