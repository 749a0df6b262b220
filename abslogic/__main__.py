import sys

from abslogic.cli.main import main

sys.exit(main())
