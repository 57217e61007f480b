"""A thin worker for each stage: it loads by id, calls the stage, and says what comes next."""
