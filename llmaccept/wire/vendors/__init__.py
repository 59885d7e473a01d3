"""What several APIs of one vendor share. Only the APIs' folders import it."""
