"""Show the working: any number of one EM step, as its formula with the run's numbers put in."""
