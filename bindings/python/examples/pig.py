# %% [markdown]
# # When should a player of Pig bank?
#
# Run this as a script, or cell by cell in an editor that knows `# %%`. It needs pandas and
# matplotlib, and writes `pig.png` and `pig.html` into the current folder.

# %%
from pathlib import Path

import ludolog
import matplotlib.pyplot as plt
import pandas as pd

rules = Path(__file__).parents[3] / "examples/games/pig.dl"
world = ludolog.World(ludolog.Program.load(rules))
world.clear("target")
world.insert("target", 30)
game = ludolog.Game(world)

# %% [markdown]
# Ann banks once the pot has `enough`, and Bob plays at random. Each threshold rolls the same dice.

# %%
runs = game.simulate(plays=2_000, players={"ann": "rules"}, vary="enough(2..30)")
scores = pd.DataFrame({"enough": run["value"], **run["players"]["ann"]} for run in runs)
print(scores[["enough", "mean", "low", "high"]].iloc[::4].to_string(index=False))

# %% [markdown]
# No threshold can do better than best play, which is known exactly.

# %%
best = game.solve(players={"bob": "random"})["values"]["ann"]
print(f"Best play wins {best:.1%}.")

figure, axes = plt.subplots(figsize=(6, 3.5), layout="constrained")
axes.plot(scores["enough"], scores["mean"], label="Banking at a threshold")
axes.fill_between(
    scores["enough"], scores["low"], scores["high"], alpha=0.25, label="95% bounds"
)
axes.axhline(best, color="gray", linestyle="--", label="Best play")
axes.set(xlabel="Points in the pot", ylabel="Share of wins against a random player")
axes.legend()
figure.savefig("pig.png")

# %% [markdown]
# A notebook shows a report by itself. Here it is saved.

# %%
report = game.report(
    plays=2_000, players={"ann": "rules"}, measures="saved", title="Pig"
)
report.save("pig.html")
