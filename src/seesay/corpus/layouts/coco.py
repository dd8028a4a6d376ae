"""JSON files: COCO annotations, Karpathy's splits, and plain mappings from id to captions."""

from pathlib import Path
from typing import Any

from seesay.consent import parse_consent, parse_ids
from seesay.corpus.corpus import Caption
from seesay.corpus.listing import Entry, Listing, clean_caption, is_discarded
from seesay.corpus.splits import split_named
from seesay.errors import SeesayError
from seesay.files.cells import as_text


def json_listing(document: dict[str, Any], path: Path) -> Listing:
    if isinstance(document.get("annotations"), list):
        return _coco(document, path)
    if isinstance(document.get("images"), list):
        return _karpathy(document, path)
    entries = [
        Entry(name, _caption(caption, path, f"id {name!r}"), path)
        for name, captions in document.items()
        for caption in (captions if isinstance(captions, list) else [captions])
    ]
    return Listing("json", entries)


def _coco(document: dict[str, Any], path: Path) -> Listing:
    files = {
        _name(image, "id", path): _name(image, "file_name", path)
        for image in _records(document, "images", path)
        if "file_name" in image
    }
    listing = Listing("coco", [])
    for number, annotation in enumerate(_records(document, "annotations", path), 1):
        image_id = _name(annotation, "image_id", path)
        caption = _caption(annotation, path, f"annotation {number}")
        if is_discarded(annotation):
            listing.discarded.append(image_id)
        else:
            listing.entries.append(Entry(files.get(image_id, image_id), caption, path, id=image_id))
    return listing


def _karpathy(document: dict[str, Any], path: Path) -> Listing:
    entries = []
    for image in _records(document, "images", path):
        name = _name(image, "filename", path)
        if "sentences" not in image:
            raise SeesayError(f"{path}: {name} has no 'sentences'. Name a COCO or Karpathy captions file.")
        file = f"{image['filepath']}/{name}" if image.get("filepath") else name
        split = split_named(str(image.get("split") or ""), path)
        image_id = _name(image, "cocoid", path) if "cocoid" in image else None
        for sentence in _records(image, "sentences", path):
            entries.append(Entry(file, _caption(sentence, path, name), path, None, split, image_id))
    return Listing("flickr30k" if document.get("dataset") == "flickr30k" else "karpathy", entries)


def _records(parent: dict[str, Any], key: str, path: Path) -> list[dict[str, Any]]:
    records = parent.get(key) or []
    if not isinstance(records, list) or not all(isinstance(record, dict) for record in records):
        raise SeesayError(f"{path}: {key!r} must be a list of objects. Name a COCO or Karpathy captions file.")
    return records


def _name(record: dict[str, Any], key: str, path: Path) -> str:
    value = record.get(key)
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    if not isinstance(value, str | int) or not str(value).strip():
        raise SeesayError(
            f"{path}: a record has no {key!r}: {str(record)[:80]}. Name a COCO or Karpathy captions file."
        )
    return str(value).strip()


def _caption(value: Any, path: Path, owner: str) -> Caption:
    about = value if isinstance(value, dict) else {}
    if key := next((key for key in ("caption", "raw", "tokens") if key in about), None):
        value = about[key]
    if key == "tokens" and isinstance(value, list):
        value = " ".join(map(str, value))
    if not isinstance(value, str | None):
        raise SeesayError(
            f"{path}: {owner} has no caption, but {str(value)[:60]}. "
            "Name a file of captions (for COCO, captions_*.json, not instances_*.json)."
        )
    text = clean_caption(value or "", path)
    speaker = as_text(about["speaker"]) if "speaker" in about else None
    consent = parse_consent(as_text(about["consent"]), path) if "consent" in about else None
    return Caption(text, speaker=speaker or None, consent=consent, ids=parse_ids(str(about.get("speaker_ids", ""))))
