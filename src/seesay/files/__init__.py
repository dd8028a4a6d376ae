"""Users' files, downloads and ONNX graphs. Importing this switches libraries' telemetry off."""

import os

# Each is read as its library loads. Child processes inherit them, and a user's own value stands.
for _name in ("ORT_DISABLE_TELEMETRY", "HF_HUB_DISABLE_TELEMETRY"):
    os.environ[_name] = os.environ.get(_name) or "1"
