using System.Reflection;
using System.Runtime.CompilerServices;
using Ludolog;

/// <summary>
/// Each mistake is an ordinary error, after which the host carries on. Every internal method is a test.
/// They are run in <c>examples</c>.
/// </summary>
internal static class Tests
{
    private const string Stock = ":- state stock(item -> count: int).  :- dynamic any/1.";
    private const string Doors = """
        legal[n](you, Door) :- member(Door, [1, 2]).  over[n] :- does[n](_, _).
        score[n](you, S) :- does[n](you, Door), host(Door, S).
        """;

    public static void Run()
    {
        var tests = Array.FindAll(typeof(Tests).GetMethods(BindingFlags.Static | BindingFlags.NonPublic),
            it => it.IsAssembly && !it.IsDefined(typeof(CompilerGeneratedAttribute)));
        Expect(tests.Length > 0);
        foreach (var test in tests)
        {
            test.Invoke(null, null);
            Expect(Handle.OpenCount == 0, $"{test.Name} left a handle open");
        }
        Console.WriteLine($"{tests.Length} tests of C# passed");
    }

    internal static void ValuesOfEveryKindComeBackAsTheyWentIn()
    {
        using var world = WorldOf(Stock);
        var value = Value.List(Value.Tuple(long.MinValue, 2.5), Value.Compound("pos", "Flabébé", ""), Value.List(), "a\0b🎲");
        world.Insert("any", value);
        var back = world.Facts("any")[0, 0];
        Expect(back == value && back.GetHashCode() == value.GetHashCode() && world.Holds("any", back));
        Expect(back.Items[0].Items[1].AsDouble == 2.5 && back.Items[1].Name == "pos" && back.Items[3].AsString == "a\0b🎲");
        Expect(back.Items[1].ToString() == "pos('Flabébé', '')" && Value.Parse(value.ToString()) == value);
        Expect((Value)2 != 2.0 && (Value)0 != 0.0 && (Value)(-0.0) == 0.0 && Value.List(1, 2) != Value.Tuple(1, 2));
    }

    internal static void RowsTakeOneArrayAndOneStringForEachText()
    {
        using var world = WorldOf(":- dynamic unit/3.");
        world.Extend("unit", 3, [.. Enumerable.Range(0, 1000).SelectMany(at => new Value[] { at, at + 0.5, "red" })]);
        world.Facts("unit");
        long before = GC.GetAllocatedBytesForCurrentThread();
        var rows = world.Facts("unit", sorted: false);
        Expect(GC.GetAllocatedBytesForCurrentThread() - before < 3000 * 16 + 1000);
        Expect(rows.Count == 1000 && rows.Sum(row => row[0].AsLong) == 499_500 && rows[999, 2] == "red");
        Throws<ArgumentOutOfRangeException>(() => _ = rows[0, 3]);
    }

    internal static void AWrongTypeAddsNoRow()
    {
        using var world = WorldOf(Stock);
        Fails(ErrorKind.Violation, "`many` does not fit", () => world.Extend("stock", 2, ["axe", 1, "bow", "many"]));
        Refused("3 values make no rows of 2", () => world.Extend("stock", 2, ["axe", 1, "bow"]));
        Refused("not a finite number", () => world.Insert("any", double.NaN));
        Throws<InvalidOperationException>(() => _ = ((Value)"axe").AsLong);
        world.Insert("stock", "cap", 1);
        world.Step();
        Expect(world.Facts("stock").Count == 1 && world.FactsOf("stock", "cap")[0, 0] == 1);
    }

    internal static void FaultyRulesSayWhere()
    {
        var error = Refused("faulty.dl:2:3", () => Rules.Compile("a(1).\nb(Y) :- a(_).", "faulty.dl"));
        Expect(error.Json.Contains("\"line\":2") && error.InnerException is null);
    }

    internal static void WhatIsDisposedIsRefusedAndWhatWasMadeFromItLivesOn()
    {
        var world = WorldOf(Doors, Twice);
        var game = new Game(world);
        using var position = game.Start();
        world.Dispose();
        world.Dispose();
        game.Dispose();
        Refused("`world` is closed", world.Step);
        Refused("`game` is closed", () => game.Start());
        using var end = position.After(("you", 2));
        Expect(end.IsOver && !end.IsSettling && end.Tick == 1 && end.Scores()[0, 1] == 4.0);
    }

    internal static void NullAndTextThatCannotBeUtf8AreRefused()
    {
        using var world = WorldOf(Stock);
        Refused("`relation` is a null pointer", () => world.Clear(null!));
        Refused("open", () => world.Insert("any", (string)null!));
        Throws<ArgumentNullException>(() => world.Insert("any", (Value[])null!));
        Throws<ArgumentNullException>(() => Rules.Compile(null!, "duel.dl"));
        Refused("surrogate", () => world.Insert("any", "whole", Value.List("\ud800")));
        Refused("surrogate", () => world.Query("any('\ud800')"));
        Refused("zero character", () => world.Clear("any\0thing"));
        Expect(world.Facts("any").Count == 0);
    }

    internal static void NoValueContainsItselfAndADeepOneMeetsALimit()
    {
        using var world = WorldOf(Stock);
        Value[] items = [1];
        items[0] = Value.List(items);
        Expect(items[0].ToString() == "[1]");
        var deep = Enumerable.Range(0, 100_000).Aggregate((Value)0, (inner, _) => Value.List(inner));
        Fails(ErrorKind.Limit, "nested", () => world.Insert("any", deep));
        Expect(world.Facts("any").Count == 0);
    }

    internal static void AnOpenArgumentIsAKindOfValue()
    {
        using var rules = Rules.Compile("", predicates: [new("gem(?Name)", call =>
            call.Answer(call.Inputs[0].Kind == ValueKind.Open ? "ruby" : call.Inputs[0]))]);
        using var world = new World(rules);
        Expect(world.Query("gem(G)")[0, 0] == "ruby" && world.Query("gem(opal)").Count == 1);
    }

    internal static void WhatAPredicateThrowsIsTheInnerException()
    {
        Exception? thrown = new FormatException("out of\0 cheese \ud800\nand of bread");
        using var world = WorldOf(":- state got(-> n).  got[n](M) :- host(2, M).", call =>
        {
            if (thrown is not null) throw thrown;
            Twice(call);
        });
        Expect(Refused("cheese", () => world.Query("host(1, M)")).InnerException == thrown);
        Expect(Refused("cheese", world.Step).InnerException == thrown);
        Expect(Refused("nothing", () => world.Facts("nothing")).InnerException is null);
        thrown = null;
        world.Step();
        Expect(world.Tick == 0 && world.Holds("got", 4));
    }

    internal static void SoIsWhatItThrowsOnAThreadOfTheLibrary()
    {
        int ours = Environment.CurrentManagedThreadId;
        using var world = WorldOf(Doors, call =>
        {
            if (Environment.CurrentManagedThreadId != ours) throw new FormatException("out of cheese");
            Twice(call);
        });
        using var game = new Game(world);
        var error = Refused("cheese", () => game.Playtest("simulate", """{"plays": 100000000, "threads": 2, "engine": "rules"}"""));
        Expect(error.InnerException is FormatException);
    }

    internal static void APredicateCannotUseItsWorldOrItsGame()
    {
        Action? meddle = null;
        using var world = WorldOf(Doors, call =>
        {
            meddle?.Invoke();
            Twice(call);
        });
        using var game = new Game(world);
        using var position = game.Start();
        meddle = world.Step;
        Expect(Refused("`world` is in use", () => world.Query("host(1, M)")).InnerException is LudologException);
        meddle = () => position.Scores();
        Refused("inside a host predicate", () =>
        {
            using var end = position.After(("you", 1));
            end.Scores();
        });
        meddle = null;
        using var end = position.After(("you", 1));
        Expect(end.Scores()[0, 1] == 2.0 && world.Query("host(1, 2)").Count == 1);
    }

    internal static void ALimitLeavesTheWorldUsable()
    {
        using var world = WorldOf(":- dynamic start/1.  up(X) :- start(X).  up(X + 1) :- up(X).");
        world.Configure("""{"max_rounds": 100}""");
        world.Insert("start", 0);
        Fails(ErrorKind.Limit, "max_rounds", () => world.Facts("up"));
        Expect(world.Remove("start", 0) && world.Facts("up").Count == 0);
    }

    internal static void APlaytestThatMeetsALimitKeepsItsFindings()
    {
        using var world = WorldOf(":- state count(-> n).  count[0](0).  legal[n](you, go).  count[n] += 1 :- does[n](you, go).");
        using var game = new Game(world);
        var error = Fails(ErrorKind.Limit, "positions", () => game.Playtest("explore", """{"max_positions": 50}"""));
        Expect(error.Findings is ['{', .., '}']);
        Expect(game.Report("simulate", """{"plays": 2, "ticks": 5}""").Contains("<html"));
    }

    internal static void AnotherThreadCancels()
    {
        using var running = new SemaphoreSlim(0);
        using var world = WorldOf("up(1).  up(X + 1) :- up(X), host(X, _).", call =>
        {
            running.Release();
            Twice(call);
        });
        var cancelling = running.WaitAsync().ContinueWith(_ => world.Cancel(), TaskScheduler.Default);
        Fails(ErrorKind.Cancelled, "cancelled", () => world.Facts("up"));
        cancelling.Wait();
        world.Configure("""{"max_rounds": 5000}""");
        Fails(ErrorKind.Limit, "max_rounds", () => world.Facts("up"));
    }

    internal static void AnOpponentFindsTheBetterDoorAfterItsGameWasCancelled()
    {
        using var world = WorldOf(Doors, Twice);
        using var game = new Game(world);
        using var position = game.Start();
        using var opponent = position.Opponent("you");
        game.Cancel();
        Fails(ErrorKind.Cancelled, "cancelled", () => opponent.ThinkForTrials(100));
        opponent.MoveTo(position);
        opponent.Think(TimeSpan.Zero);
        opponent.ThinkForTrials(100);
        Expect(opponent.Best() == 2 && opponent.Trials > 0 && !opponent.IsBlind);
    }

    internal static void FilesInMemoryKeepRulesOffTheDisk()
    {
        Dictionary<string, byte[]> files = new() { ["main.dl"] = [.. ":- include('more.dl')."u8], ["more.dl"] = [.. "gem(ruby)."u8] };
        using var rules = Rules.Load("main.dl", files: files);
        using var world = new World(rules);
        Expect(world.Holds("gem", "ruby"));
        Rules.Compile(":- include('duel.dl').").Dispose();
        Fails(ErrorKind.IO, "duel.dl", () => Rules.Load("duel.dl", files: files));
        files.Clear();
        Fails(ErrorKind.IO, "duel.dl", () => Rules.Compile(":- include('duel.dl').", files: files));
    }

    internal static void TenThousandWorldsLeaveNothingEvenUndisposed()
    {
        var predicate = MakeAndDropWorlds();
        // The finalizers release the predicate, and the second round collects it.
        for (int round = 0; round < 2; round++)
        {
            GC.Collect();
            GC.WaitForPendingFinalizers();
        }
        Expect(Handle.OpenCount == 0 && !predicate.IsAlive);
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    private static WeakReference MakeAndDropWorlds()
    {
        var predicate = new HostPredicate("host(+N, -M)", Twice);
        var rules = Rules.Compile(Stock, predicates: [predicate]);
        for (int at = 0; at < 10_000; at++)
        {
            var world = new World(rules);
            world.Insert("any", at);
            Expect(world.Facts("any")[0, 0] == at);
            if (at % 2 == 0) world.Dispose();
        }
        return new WeakReference(predicate);
    }

    private static void Twice(HostCall call) => call.Answer(2 * call.Inputs[0].AsLong);

    private static World WorldOf(string text, Action<HostCall>? host = null)
    {
        using var rules = Rules.Compile(text, predicates: host is null ? null : [new("host(+N, -M)", host)]);
        return new World(rules);
    }

    private static void Expect(bool holds, [CallerArgumentExpression(nameof(holds))] string what = "")
    {
        if (!holds) throw new InvalidOperationException(what);
    }

    private static T Throws<T>(Action action) where T : Exception
    {
        try
        {
            action();
        }
        catch (T exception)
        {
            return exception;
        }
        throw new InvalidOperationException("it did not fail");
    }

    private static LudologException Fails(ErrorKind kind, string words, Action action)
    {
        var error = Throws<LudologException>(action);
        Expect(error.Kind == kind && error.Message.Contains(words), $"{error.Kind}: {error.Message}");
        return error;
    }

    private static LudologException Refused(string words, Action action) => Fails(ErrorKind.Input, words, action);
}
