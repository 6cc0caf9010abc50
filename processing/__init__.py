"""The Processing provider, and the installer and client of the engine. Never imports torch."""
