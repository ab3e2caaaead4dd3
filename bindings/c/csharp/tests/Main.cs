// One program for the tests, the table of scenarios and the benchmark, so that it is built once.

switch (args)
{
    case ["tests"]:
        Tests.Run();
        return 0;
    case ["scenarios"]:
        new Scenarios().Run();
        return 0;
    case ["bench", "playtest", var file, var verb, var options, var runs]:
        Bench.Playtest(file, verb, options, int.Parse(runs, provider: null));
        return 0;
    case ["bench", "frames", var rules, var data]:
        Bench.Frames(rules, data);
        return 0;
    default:
        Console.Error.WriteLine("usage: tests | scenarios | bench playtest FILE VERB JSON RUNS | bench frames RULES DATA");
        return 2;
}
