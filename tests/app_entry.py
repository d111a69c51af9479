"""AppTest needs a script that calls the shell; app.py only hands it to a server."""

from app import main

main()
