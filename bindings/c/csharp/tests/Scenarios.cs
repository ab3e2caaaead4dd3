using Ludolog;

/// <summary>Prints one line for each command of <c>table.tsv</c> in the current folder.</summary>
internal sealed class Scenarios
{
    private static readonly HostPredicate[] Predicates =
    [
        new("twice(+N, -M)", call =>
            call.Answer(call.Inputs[0].Kind == ValueKind.Int ? (Value)(2 * call.Inputs[0].AsLong) : 2 * call.Inputs[0].AsDouble)),
        new("broken(+N)", _ => throw new InvalidOperationException("broken")),
    ];

    // The table sets each before it uses it.
    private Rules rules = null!;
    private World world = null!, snapshot = null!;
    private Game game = null!;
    private Position position = null!;

    public void Run()
    {
        foreach (string line in File.ReadLines("table.tsv").Where(line => line is not ([] or ['#', ..])))
        {
            string[] fields = line.Split('\t');
            try
            {
                Console.WriteLine(Answer(fields[0], fields[1..]));
            }
            catch (LudologException error)
            {
                Console.WriteLine($"error {error.Kind.ToString().ToLowerInvariant()}: {error.Message.Split('\n')[0]}");
            }
        }
    }

    private static Value[] Items(string text) => [.. Value.Parse(text).Items];

    private static Value List(IEnumerable<Value> items) => Value.List([.. items]);

    private static string Show(Rows rows) => List(rows.Select(row => List(row))).ToString();

    private static ulong Number(string text) => ulong.Parse(text, provider: null);

    private static void Replace<T>(ref T old, T fresh) where T : Handle
    {
        old?.Dispose();
        old = fresh;
    }

    private string Answer(string verb, string[] args) => verb switch
    {
        "remove" => world.Remove(args[0], Items(args[1])) ? "true" : "false",
        "holds" => world.Holds(args[0], Items(args[1])) ? "true" : "false",
        "step" => Step(),
        "facts" => Show(world.Facts(args[0])),
        "appeared" => Show(world.Appeared(args[0])),
        "vanished" => Show(world.Vanished(args[0])),
        "of" => Show(world.FactsOf(args[0], Items(args[1]))),
        "query" => Show(world.Query(args[0])),
        "why" => world.Why(args[0]).Replace("\n", " | "),
        "checksum" => $"{world.Checksum():x16}",
        "playtest" => game.Playtest(args[0], args[1]),
        "moves" => List(position.Moves(Value.Parse(args[0]))).ToString(),
        "after" => After(Items(args[0])),
        "think" => Think(Value.Parse(args[0]), Number(args[1]), Number(args[2])),
        "playout" => Playout(Number(args[0])),
        "scores" => Show(position.Scores()),
        "board" => Show(position.Board()),
        "view" => Show(position.View(Value.Parse(args[0]))),
        _ => Change(verb, args),
    };

    private string Change(string verb, string[] args)
    {
        switch (verb)
        {
            case "world" or "rules":
                var loaded = Rules.Load(args[0], Predicates);
                if (verb == "world") Replace(ref world, new World(loaded, args[1]));
                else world.SetRules(loaded);
                Replace(ref rules, loaded);
                break;
            case "configure": world.Configure(args[0]); break;
            case "insert": Insert(args[0], Items(args[1])); break;
            case "clear": world.Clear(args[0]); break;
            case "copy": Replace(ref snapshot, world.Copy()); break;
            case "rollback": Replace(ref world, snapshot.Copy()); break;
            case "reopen": Replace(ref world, World.Restore(rules, world.Save())); break;
            case "game":
                Replace(ref game, new Game(world));
                Replace(ref position, game.Start());
                break;
            default: throw new InvalidDataException($"`{verb}` is no command");
        }
        return "ok";
    }

    private void Insert(string relation, Value[] rows)
    {
        if (rows is [{ Items.Count: 0 }, ..]) world.Insert(relation);
        else world.Extend(relation, rows is [var first, ..] ? first.Items.Count : 1, [.. rows.SelectMany(row => row.Items)]);
    }

    private string Step()
    {
        world.Step();
        return $"{world.Tick}";
    }

    private string After(IEnumerable<Value> moves)
    {
        Replace(ref position, position.After([.. moves.Select(row => (row.Items[0], row.Items[1]))]));
        return $"{position.Tick}";
    }

    private string Think(Value who, ulong seed, ulong trials)
    {
        using var opponent = position.Opponent(who, seed);
        opponent.ThinkForTrials(trials);
        return opponent.Best().ToString();
    }

    private string Playout(ulong seed)
    {
        List<Value> all = [];
        while (position.Choices() is { Count: > 0 } choices)
        {
            Value[] moves = [.. choices.Select(row => Value.List(row[0], position.Choose(row[0], seed)))];
            After(moves);
            all.AddRange(moves);
        }
        return List(all).ToString();
    }
}
