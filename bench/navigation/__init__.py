"""How many calls and tokens a scripted agent needs to find a fact."""
