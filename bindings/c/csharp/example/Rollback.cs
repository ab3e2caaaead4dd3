// A game loop with rollback. Red plays here, and Blue's keys arrive some ticks late. The loop plays
// on without them, and when one comes it goes back to a snapshot and plays those ticks again. Each
// tick's checksum must end up as that of a run in which nothing was late.
//
// Run it in bindings/c/examples, which has the rules: dotnet run --project ../csharp/example

using Ludolog;

const int Ticks = 120, Latest = 8, Kept = Latest + 1;

// Stands in for the players and the network.
uint state = 1;
int Roll(int sides)
{
    state = state * 1664525 + 1013904223;
    return (int)(state >> 16) % sides;
}

using var rules = Rules.Load("duel.dl");
var world = new World(rules);
world.Step();
using var straight = world.Copy();

var (red, blue, arrival) = (new Key[Ticks], new Key[Ticks], new int[Ticks]);
for (int tick = 0; tick < Ticks; tick++)
{
    (red[tick], blue[tick]) = ((Key)Roll(4), (Key)Roll(4));
    arrival[tick] = Math.Min(tick + Roll(Latest + 1), Ticks - 1);
}

// The world before each of the latest ticks. Until Blue's key is heard, Blue is taken to wait.
var snapshots = new World?[Kept];
var heard = new Key[Ticks];
var checksums = new ulong[Ticks];
int replayed = 0;
for (int now = 0; now < Ticks; now++)
{
    int first = now;
    for (int tick = now; tick >= Math.Max(0, now - Latest); tick--)
    {
        if (arrival[tick] == now && blue[tick] != heard[tick]) (heard[tick], first) = (blue[tick], tick);
    }
    if (first < now)
    {
        world.Dispose();
        world = snapshots[first % Kept]!.Copy();
        replayed += now - first;
    }
    for (int tick = first; tick <= now; tick++)
    {
        snapshots[tick % Kept]?.Dispose();
        snapshots[tick % Kept] = world.Copy();
        checksums[tick] = Play(world, red[tick], heard[tick]);
    }
    if (now % 30 == 29) Draw(world, now);
}

for (int tick = 0; tick < Ticks; tick++)
{
    if (Play(straight, red[tick], blue[tick]) != checksums[tick])
    {
        Console.Error.WriteLine($"out of step at tick {tick}");
        return 1;
    }
}
Console.WriteLine($"{replayed} ticks were played again; all {Ticks} checksums agree, and end as {checksums[^1]:x16}");

foreach (var snapshot in snapshots) snapshot?.Dispose();
world.Dispose();
return 0;

static void Press(World world, string fighter, Key key)
{
    if (key == Key.Strike) world.Insert("strike", fighter);
    else if (key != Key.Wait) world.Insert("walk", fighter, key == Key.Left ? -1 : 1);
}

// Plays one tick, and gives the checksum after it.
static ulong Play(World world, Key red, Key blue)
{
    Press(world, "red", red);
    Press(world, "blue", blue);
    world.Step();
    return world.Checksum();
}

static void Draw(World world, int frame)
{
    Console.Write($"frame {frame,3}");
    foreach (var row in world.Query("at(Fighter, X), hp(Fighter, Hp)"))
    {
        Console.Write($"  {row[0].AsString} at {row[1].AsLong} with {row[2].AsLong}");
    }
    Console.WriteLine();
}

internal enum Key { Wait, Left, Right, Strike }
