using System.Diagnostics;
using Ludolog;

/// <summary>The C# side of the benchmark of hosts. It speaks as <c>tests/bench.c</c> does.</summary>
internal static class Bench
{
    private const int Snapshots = 8;
    private static readonly string[] Shown = ["at", "hp", "engaged", "wounded"];
    private static readonly TimeSpan WarmUp = TimeSpan.FromSeconds(0.5);

    public static void Playtest(string path, string verb, string options, int runs)
    {
        var (least, result) = (double.PositiveInfinity, "");
        for (int run = 0; run < runs; run++)
        {
            long start = Stopwatch.GetTimestamp();
            using (var world = Load(path))
            using (var game = new Game(world))
            {
                result = game.Playtest(verb, options);
            }
            least = Math.Min(least, SecondsSince(start));
        }
        Console.WriteLine($"{least:F9}\n{result}");
    }

    public static void Frames(string rules, string data)
    {
        var groups = Read(data);
        using var world = Load(rules);
        Play(world, groups[0]);
        var frames = groups[1..];
        // The runtime optimises a method only after it has been in use for a while.
        for (var clock = Stopwatch.StartNew(); clock.Elapsed < WarmUp;)
        {
            using var copy = world.Copy();
            Time(copy, frames);
        }
        var (median, sum) = Time(world, frames);
        Console.WriteLine($"{median:F9}\n{sum} {world.Checksum()}");
    }

    private static (double Median, long Sum) Time(World world, List<List<Line>> frames)
    {
        var (times, snapshots, sum) = (new double[frames.Count], new World?[Snapshots], 0L);
        for (int at = 0; at < frames.Count; at++)
        {
            long start = Stopwatch.GetTimestamp();
            sum += Frame(world, frames[at], ref snapshots[at % Snapshots]);
            times[at] = SecondsSince(start);
        }
        foreach (var snapshot in snapshots) snapshot?.Dispose();
        Array.Sort(times);
        return (times[times.Length / 2], sum);
    }

    private static long Frame(World world, List<Line> lines, ref World? snapshot)
    {
        snapshot?.Dispose();
        snapshot = world.Copy();
        Play(world, lines);
        long sum = 0;
        foreach (string relation in Shown)
        {
            sum += Sum(world.Appeared(relation, sorted: false)) + Sum(world.Vanished(relation, sorted: false));
        }
        return sum;
    }

    private static void Play(World world, List<Line> lines)
    {
        foreach (var line in lines) world.Extend(line.Relation, line.Width, line.Values);
        world.Step();
    }

    private static long Sum(Rows rows)
    {
        long sum = 0;
        for (int row = 0; row < rows.Count; row++) sum += rows[row, 0].AsLong;
        return sum;
    }

    private static double SecondsSince(long start) => (double)(Stopwatch.GetTimestamp() - start) / Stopwatch.Frequency;

    private static World Load(string path)
    {
        using var rules = Rules.Load(path);
        return new World(rules);
    }

    // The lines before each `step`.
    private static List<List<Line>> Read(string path)
    {
        List<List<Line>> groups = [[]];
        foreach (string[] words in File.ReadLines(path).Select(line => line.Split(' ', StringSplitOptions.RemoveEmptyEntries)))
        {
            if (words is ["step"]) groups.Add([]);
            else groups[^1].Add(new(words[0], int.Parse(words[1], provider: null), [.. words[2..].Select(word => (Value)long.Parse(word, provider: null))]));
        }
        return groups[..^1];
    }

    private sealed record Line(string Relation, int Width, Value[] Values);
}
