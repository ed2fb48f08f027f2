import sys

from lightning_app.cli.main import main

sys.exit(main())
