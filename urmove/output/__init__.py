"""Results for people: colours, words, files and the report. The pages and the commands share it."""
