"""python -m crosstrace_services.local up|down FOLDER"""

import sys
from pathlib import Path

from crosstrace.errors import CrosstraceError
from crosstrace_services.cli.options import read_settings
from crosstrace_services.cli.terminal import progress_bars
from crosstrace_services.local.cluster import LocalCluster

action, folder = sys.argv[1:]
try:
    if action == "up":
        with progress_bars() as bars:
            cluster = LocalCluster(Path(folder), read_settings(), bars)
            cluster.up()
        print(f"The gateway is at {cluster.url}, and its API at {cluster.url}/docs.")
        print(f"Prometheus is at {cluster.prometheus_url}. To use the cluster: . {folder}/env")
    elif Path(folder).exists():
        LocalCluster(Path(folder), read_settings()).down()
except CrosstraceError as error:
    sys.exit(f"{error.code}: {error}")
