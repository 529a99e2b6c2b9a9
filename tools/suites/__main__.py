import sys
from importlib import import_module

from tools.commands import chosen

failed = False
for name in chosen(__package__, sys.argv[1:2]):
    print(f"\n## {name}\n", flush=True)
    failed |= bool(import_module(f"{__package__}.{name}").main(sys.argv[2:]))
sys.exit(failed)
