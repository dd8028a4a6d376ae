"""Reaching the laptop from phones: its addresses, and a certificate, since only HTTPS gets the microphone."""

import hashlib
import ipaddress
import re
from datetime import UTC, datetime, timedelta
from pathlib import Path

from seesay.errors import SeesayError, require
from seesay.files.atomic import write_bytes

_VALID = timedelta(days=800)  # Apple's devices refuse more than 825
# What the hotspots of Android, iPhones, Windows and Linux hand out; then routers.
_LIKELY = ("192.168.43.", "172.20.10.", "192.168.137.", "10.42.", "192.168.", "10.", "")
# Virtual machines, containers and VPNs, by their adapter's name or their usual addresses.
_VIRTUAL_NAME = re.compile(r"(?i)vbox|virtualbox|vmnet|vmware|hyper-v|vpn|^(virbr|docker|br-|veth|lx|vnic|u?tun|wg)")
_VIRTUAL_ADDRESSES = ("192.168.56.", "192.168.64.", "192.168.122.", "10.211.55.", "10.37.129.")


def addresses(host: str) -> list[str]:
    """Where phones may find a server that listens on `host`, the likeliest first."""
    if host not in ("0.0.0.0", "::"):
        return [host]
    adapters = require("ifaddr", "web", "seesay record --host").get_adapters()
    ranks = {}
    for adapter in adapters:
        for ip in adapter.ips:
            parsed = ipaddress.ip_address(ip.ip if ip.is_IPv4 else ip.ip[0])
            if parsed.version == (6 if host == "::" else 4) and not (parsed.is_loopback or parsed.is_link_local):
                ranks[str(parsed)] = _rank(str(parsed), adapter.nice_name)
    if not ranks:
        raise SeesayError("This computer is on no network. Join the phones' Wi-Fi or a hotspot, or leave out --host.")
    return sorted(ranks, key=ranks.__getitem__)


def _rank(address: str, adapter: str) -> tuple[bool, int]:
    is_virtual = bool(_VIRTUAL_NAME.search(adapter)) or address.startswith(_VIRTUAL_ADDRESSES)
    return is_virtual, next(n for n, start in enumerate(_LIKELY) if address.startswith(start))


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
