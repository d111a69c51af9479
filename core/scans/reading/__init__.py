"""From one file to grey pictures or classic thetas, and fetching the public set."""
