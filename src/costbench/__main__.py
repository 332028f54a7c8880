import sys

from costbench.cli.main import main

sys.exit(main())
