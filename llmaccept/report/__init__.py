"""The output folder, the summaries, Allure and the terminal."""
