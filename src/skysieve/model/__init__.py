"""Recipe, learner and trust together: fit, score, explain and store."""
