pokemon_types([fire, water, grass, rock]).
type_chart_attack(fire, [1, 0.5, 2]).
type_chart_attack(water, [2, -1, 0.5, 1.0e200]).
type_chart_attack(grass, [0.5, 2, half, 1]).
pokemon_stats(ember, [fier], 10, 10, 10).
pokemon_stats(ember, [fire], 10, 10, 10).
pokemon_stats(drip, [water, water], 0, -1, 2.5).
pokemon_stats(Leaf, [grass, fire, water], 10, 10, 10).
pokemon_stats(broken, [fire], 10 10, 10).
pokemon_stat(typo, [fire], 10, 10, 10).
pokemon_evolution(ember, drip, 5).
pokemon_evolution(drip, ember, 9).
pokemon_evolution(broken, typo, 9).
pokemon_trainer(red, [embr, drip], [5]).
