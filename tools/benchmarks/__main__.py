import subprocess
import sys

from tools.commands import chosen

failed = False
for name in chosen(__package__, sys.argv[1:]):
    print(f"\n## {name}\n", flush=True)
    run = f"import sys; from {__package__}.{name} import main; sys.exit(main())"
    failed |= subprocess.run([sys.executable, "-c", run], check=False).returncode != 0
sys.exit(failed)
