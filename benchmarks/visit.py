"""Start the viewer with the command that follows, fetch its list of sequences, and stop it."""

import subprocess
import sys
from urllib.request import ProxyHandler, build_opener

with subprocess.Popen(sys.argv[1:], stdout=subprocess.PIPE, text=True) as viewer:
    try:
        build_opener(ProxyHandler({})).open(viewer.stdout.readline().strip() + "list").read()
    finally:
        viewer.terminate()
