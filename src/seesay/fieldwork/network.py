"""Reaching the laptop from phones: its addresses, and a certificate, since only HTTPS gets the microphone."""

import hashlib
import ipaddress
from datetime import UTC, datetime, timedelta
from pathlib import Path

from seesay.errors import SeesayError, require
from seesay.files.atomic import write_bytes

_VALID = timedelta(days=800)  # Apple's devices refuse more than 825


def addresses(host: str) -> list[str]:
    """Where phones may find a server that listens on `host`, the likeliest first."""
    if host not in ("0.0.0.0", "::"):
        return [host]
    adapters = require("ifaddr", "web", "seesay record --host").get_adapters()
    own = [ip.ip if ip.is_IPv4 else ip.ip[0] for adapter in adapters for ip in adapter.ips]
    parsed = [one for one in map(ipaddress.ip_address, own) if one.version == (6 if host == "::" else 4)]
    usable = [str(one) for one in parsed if not (one.is_loopback or one.is_link_local)]
    if not usable:
        raise SeesayError("This computer is on no network. Join the phones' Wi-Fi or a hotspot, or leave out --host.")
    # Routers and hotspots hand out the first three. Other addresses are mostly a VPN's or a container's.
    likely = ("192.168.", "172.20.10.", "10.", "")
    return sorted(usable, key=lambda one: next(n for n, start in enumerate(likely) if one.startswith(start)))


def certificate(folder: Path, address: str) -> Path:
    """A PEM file with a key and its certificate. It is kept, since a phone accepts one certificate, not the next."""
    path = folder / f"https-{hashlib.sha256(address.encode()).hexdigest()[:12]}.pem"
    today = datetime.now(UTC)
    if not path.is_file() or path.stat().st_mtime < (today - 0.9 * _VALID).timestamp():
        trustme = require("trustme", "web", "seesay record --host")
        # The authority's key is not saved, so it can never vouch for anything else.
        issued = trustme.CA(organization_name="seesay").issue_cert(
            address, organization_name="seesay", not_before=today - timedelta(days=2), not_after=today + _VALID
        )
        write_bytes(path, issued.private_key_and_cert_chain_pem.bytes())
    return path
