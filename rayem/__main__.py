"""python -m rayem"""

from rayem.cli.main import main

main()
