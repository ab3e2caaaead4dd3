// ludolog for C#. Put this file in a project, and the library `ludolog_c` where that finds it.
// It needs C# 9 and .NET Standard 2.0. It converts values and errors, and leaves the rest to ludolog.h.

#nullable enable

using System;
using System.Collections;
using System.Collections.Generic;
using System.Linq;
using System.Runtime.InteropServices;
using System.Text;

namespace Ludolog
{
    /// <summary>Why work stopped.</summary>
    public enum ErrorKind
    {
        /// <summary>A mistake in rules, facts or a call.</summary>
        Input,
        /// <summary>A limit was reached.</summary>
        Limit,
        /// <summary>A declaration of the rules was broken.</summary>
        Violation,
        /// <summary>The host cancelled it.</summary>
        Cancelled,
        /// <summary>A file could not be read or written.</summary>
        IO,
    }

    /// <summary>Any failure in ludolog. What a host predicate threw is its inner exception.</summary>
    public sealed class LudologException : Exception
    {
        internal LudologException(string message, ErrorKind kind = ErrorKind.Input, Exception? inner = null)
            : base(message, inner) => Kind = kind;

        /// <summary>Why work stopped.</summary>
        public ErrorKind Kind { get; }

        /// <summary>The library's diagnostics as a JSON list, each with its place.</summary>
        public string Json { get; internal set; } = "[]";

        /// <summary>What a playtest had found until then, if anything.</summary>
        public string? Findings { get; internal set; }
    }

    /// <summary>What a <see cref="Value"/> holds.</summary>
    public enum ValueKind
    {
        /// <summary>Nothing: a <c>?</c> argument of a host predicate that was not given.</summary>
        Open,
        /// <summary>A whole number.</summary>
        Int,
        /// <summary>A finite float.</summary>
        Float,
        /// <summary>A name or any other text.</summary>
        Symbol,
        /// <summary><c>[a, b]</c></summary>
        List,
        /// <summary><c>&lt;a, b&gt;</c></summary>
        Tuple,
        /// <summary><c>pos(1, 2)</c></summary>
        Compound,
    }

    /// <summary>One argument of a fact. It never changes. Numbers and strings convert to it.</summary>
    public readonly struct Value : IEquatable<Value>
    {
        private static readonly Shape FloatShape = new(ValueKind.Float, null, Array.Empty<Value>());
        internal static readonly Value Open = new(0, new Shape(ValueKind.Open, null, Array.Empty<Value>()));

        private readonly long bits;
        // Null for an integer, a string for a symbol, and otherwise a Shape.
        private readonly object? data;

        private Value(long bits, object? data) => (this.bits, this.data) = (bits, data);

        internal Value(ValueKind kind, string? name, Value[] items) : this(0, new Shape(kind, name, items)) { }

        /// <summary>What it holds.</summary>
        public ValueKind Kind => data is null ? ValueKind.Int : data is Shape shape ? shape.Kind : ValueKind.Symbol;

        /// <summary>The whole number that it must be.</summary>
        public long AsLong => data is null ? bits : throw IsNo("whole number");

        /// <summary>The number of either kind that it must be.</summary>
        public double AsDouble =>
            data is null ? bits : data == FloatShape ? BitConverter.Int64BitsToDouble(bits) : throw IsNo("number");

        /// <summary>The text of the symbol that it must be.</summary>
        public string AsString => data as string ?? throw IsNo("symbol");

        /// <summary>The name of a compound or the text of a symbol, and otherwise null.</summary>
        public string? Name => data as string ?? (data as Shape)?.Name;

        /// <summary>The items of a list, tuple or compound. Other values have none.</summary>
        public IReadOnlyList<Value> Items => (data as Shape)?.Items ?? Array.Empty<Value>();

        /// <summary>A whole number.</summary>
        public static implicit operator Value(long number) => new(number, null);

        /// <summary>A float.</summary>
        public static implicit operator Value(double number) =>
            new(BitConverter.DoubleToInt64Bits(number + 0.0), FloatShape);

        /// <summary>A symbol.</summary>
        public static implicit operator Value(string text) => text is null ? Open : new(0, text);

        /// <summary>Whether they are one value. <c>2</c> is not <c>2.0</c>.</summary>
        public static bool operator ==(Value left, Value right) => left.Equals(right);

        /// <summary>Whether they are different values.</summary>
        public static bool operator !=(Value left, Value right) => !left.Equals(right);

        /// <summary><c>[a, b]</c></summary>
        public static Value List(params Value[] items) => new(ValueKind.List, null, items.ToArray());

        /// <summary><c>&lt;a, b&gt;</c></summary>
        public static Value Tuple(params Value[] items) => new(ValueKind.Tuple, null, items.ToArray());

        /// <summary><c>pos(1, 2)</c>. Without arguments it is a symbol.</summary>
        public static Value Compound(string name, params Value[] arguments) =>
            arguments.Length == 0 ? name : new Value(ValueKind.Compound, name, arguments.ToArray());

        /// <summary>The value that a text spells, such as <c>pos(1, 2)</c>.</summary>
        public static Value Parse(string text)
        {
            Native.Check(Native.ludolog_parse(Native.Utf8(text), out var rows));
            return rows.Take()[0, 0];
        }

        /// <summary>As rules spell it, with any quotes that it needs in a goal.</summary>
        public override string ToString()
        {
            if (Kind == ValueKind.Open) return "_";
            using var value = new Pinned(this);
            Native.Check(Native.ludolog_show(value.Cells, out var text));
            return text.Take();
        }

        /// <inheritdoc/>
        public bool Equals(Value other) =>
            bits == other.bits && (data == other.data ||
                (Kind == other.Kind && Name == other.Name && Items.SequenceEqual(other.Items)));

        /// <inheritdoc/>
        public override bool Equals(object? obj) => obj is Value other && Equals(other);

        /// <inheritdoc/>
        public override int GetHashCode() =>
            Items.Aggregate(bits.GetHashCode() ^ (Name?.GetHashCode() ?? 0), (hash, item) => unchecked(31 * hash + item.GetHashCode()));

        private InvalidOperationException IsNo(string wanted) => new($"a value of kind {Kind} is no {wanted}");

        private sealed class Shape
        {
            public readonly ValueKind Kind;
            public readonly string? Name;
            public readonly Value[] Items;

            public Shape(ValueKind kind, string? name, Value[] items) => (Kind, Name, Items) = (kind, name, items);
        }
    }

    /// <summary>Rows of one width, in one array. They belong to .NET, so there is nothing to dispose.</summary>
    public sealed class Rows : IReadOnlyList<ArraySegment<Value>>
    {
        internal Rows(Value[] values, int count, int width) => (Values, Count, Width) = (values, count, width);

        /// <summary>The number of rows.</summary>
        public int Count { get; }

        /// <summary>The number of columns.</summary>
        public int Width { get; }

        internal Value[] Values { get; }

        /// <summary>One row.</summary>
        public ArraySegment<Value> this[int row] => new(Values, Within(row, Count) * Width, Width);

        /// <summary>One cell.</summary>
        public Value this[int row, int column] => Values[Within(row, Count) * Width + Within(column, Width)];

        /// <inheritdoc/>
        public IEnumerator<ArraySegment<Value>> GetEnumerator()
        {
            for (int row = 0; row < Count; row++) yield return this[row];
        }

        IEnumerator IEnumerable.GetEnumerator() => GetEnumerator();

        private static int Within(int index, int count) =>
            index >= 0 && index < count ? index : throw new ArgumentOutOfRangeException(nameof(index));
    }

    /// <summary>Something that the library holds. Any use after disposing is an ordinary error.</summary>
    public abstract class Handle : IDisposable
    {
        private protected Handle(ulong id) => Id = id;

        /// <summary>Releases one that was not disposed.</summary>
        ~Handle() => Native.ludolog_close(Id);

        /// <summary>How many the library holds, to find one that was forgotten.</summary>
        public static long OpenCount => (long)Native.ludolog_open_handles();

        // No number is used twice, so closing one again harms nothing.
        internal ulong Id { get; }

        /// <summary>Releases it. Whatever was made from it lives on.</summary>
        public void Dispose()
        {
            Native.ludolog_close(Id);
            GC.SuppressFinalize(this);
        }

        // Every call ends here, which keeps the finalizer from closing the handle under it.
        internal void Check(ulong error)
        {
            GC.KeepAlive(this);
            Native.Check(error);
        }

        internal T Check<T>(ulong error, T result)
        {
            Check(error);
            return result;
        }
    }

    /// <summary>One question to a host predicate.</summary>
    public readonly struct HostCall
    {
        private readonly ulong id;

        internal HostCall(ulong id, Value[] inputs) => (this.id, Inputs) = (id, inputs);

        /// <summary>The <c>+</c> and <c>?</c> arguments.</summary>
        public IReadOnlyList<Value> Inputs { get; }

        /// <summary>
        /// Gives one answer: a value for each <c>?</c> and <c>-</c> argument. With no such argument, it
        /// says that the call holds. A faulty answer fails the step or the question that led here.
        /// </summary>
        public void Answer(params Value[] results)
        {
            using var row = new Pinned(results);
            Native.ludolog_call_answer(id, row.Cells, row.Count);
        }
    }

    /// <summary>
    /// A function that rules can call like a relation. It must be pure, and may be called on any thread.
    /// It is kept until all that was made from its rules is disposed.
    /// </summary>
    public sealed class HostPredicate
    {
        private const int MostThrown = 64;

        // The library calls these for as long as the process lives, so they must not be collected.
        private static readonly Native.Ask AskCallback = Ask;
        private static readonly Native.Release ReleaseCallback = Release;

        // Exceptions whose errors are on their way back. One thrown on a thread of the library's may
        // lose to another and never arrive, so only the latest are kept.
        private static readonly List<(Exception Exception, string Message, int Thread)> Thrown = new();

        private readonly string signature;
        private readonly Action<HostCall> function;

        /// <summary>In a signature such as <c>open(+Y, -X)</c>, <c>+</c> is given, <c>-</c> is a result and <c>?</c> is either.</summary>
        public HostPredicate(string signature, Action<HostCall> function) =>
            (this.signature, this.function) = (signature, function ?? throw new ArgumentNullException(nameof(function)));

        internal Native.Predicate Describe(Pinned memory) => new()
        {
            Signature = memory.Pin(Native.Utf8(signature)),
            Function = Marshal.GetFunctionPointerForDelegate(AskCallback),
            Release = Marshal.GetFunctionPointerForDelegate(ReleaseCallback),
        };

        // The exception behind an error's message, if there is one.
        internal static Exception? Cause(string message)
        {
            lock (Thrown)
            {
                int thread = Environment.CurrentManagedThreadId;
                int at = Thrown.FindLastIndex(it => it.Thread == thread && message.Contains(it.Message));
                if (at < 0) at = Thrown.FindLastIndex(it => message.Contains(it.Message));
                if (at < 0) return null;
                var exception = Thrown[at].Exception;
                Thrown.RemoveAt(at);
                return exception;
            }
        }

        [MonoPInvokeCallback(typeof(Native.Ask))]
        private static void Ask(IntPtr context, IntPtr inputs, nint count, ulong call)
        {
            try
            {
                var predicate = (HostPredicate)GCHandle.FromIntPtr(context).Target!;
                predicate.function(new HostCall(call, Native.Cell.Read(inputs, count)));
            }
            catch (Exception exception)
            {
                // Nothing may be thrown through the library, so odd characters are replaced here.
                byte[] bytes = Encoding.UTF8.GetBytes($"{exception.GetType().Name}: {exception.Message}".Replace('\0', ' ') + '\0');
                string firstLine = Encoding.UTF8.GetString(bytes).Split('\r', '\n', '\0')[0];
                lock (Thrown)
                {
                    if (Thrown.Count == MostThrown) Thrown.RemoveAt(0);
                    Thrown.Add((exception, firstLine, Environment.CurrentManagedThreadId));
                }
                Native.ludolog_call_fail(call, bytes);
            }
        }

        [MonoPInvokeCallback(typeof(Native.Release))]
        private static void Release(IntPtr context) => GCHandle.FromIntPtr(context).Free();

        // Compilers that work ahead of time know this by its name.
        [AttributeUsage(AttributeTargets.Method)]
        private sealed class MonoPInvokeCallbackAttribute : Attribute
        {
            public MonoPInvokeCallbackAttribute(Type type) => Type = type;

            public Type Type { get; }
        }
    }

    /// <summary>Rules that have been checked: a program.</summary>
    public sealed class Rules : Handle
    {
        private Rules(ulong id) : base(id) { }

        /// <summary>Compiles a text. With <paramref name="files"/>, the rules reach those and not the disk.</summary>
        public static Rules Compile(string text, string? name = null,
            IEnumerable<HostPredicate>? predicates = null, IReadOnlyDictionary<string, byte[]>? files = null) =>
            Make(name, text ?? throw new ArgumentNullException(nameof(text)), predicates, files);

        /// <summary>Compiles a file: one of <paramref name="files"/> if they are given, and otherwise one on the disk.</summary>
        public static Rules Load(string path,
            IEnumerable<HostPredicate>? predicates = null, IReadOnlyDictionary<string, byte[]>? files = null) =>
            Make(path, null, predicates, files);

        private static Rules Make(string? name, string? text,
            IEnumerable<HostPredicate>? predicates, IReadOnlyDictionary<string, byte[]>? files)
        {
            using var memory = new Pinned();
            var hosts = predicates?.ToArray() ?? Array.Empty<HostPredicate>();
            var described = Array.ConvertAll(hosts, it => it.Describe(memory));
            var listed = files?.Select(it => new Native.File
            {
                Path = memory.Pin(Native.Utf8(it.Key)),
                Bytes = memory.Pin(it.Value),
                Length = it.Value.Length,
            }).ToArray();
            var rules = new Native.Source
            {
                Name = memory.Pin(Native.Utf8(name)),
                Text = memory.Pin(Native.Utf8(text)),
                // Null would open the disk, and not every runtime gives an empty array an address.
                Files = memory.Pin(listed is { Length: 0 } ? new Native.File[1] : listed),
                FileCount = listed?.Length ?? 0,
                Predicates = memory.Pin(described),
                PredicateCount = described.Length,
            };
            // These come last, as only the library frees them.
            for (int at = 0; at < hosts.Length; at++) described[at].Context = GCHandle.ToIntPtr(GCHandle.Alloc(hosts[at]));
            Native.Check(Native.ludolog_compile(in rules, out ulong id));
            return new Rules(id);
        }
    }

    /// <summary>Rules with facts, and with the ticks that they have played. It takes one call at a time.</summary>
    public sealed class World : Handle
    {
        /// <summary>A world before its first tick. Settings are a JSON object: <c>{"seed": 7}</c>.</summary>
        public World(Rules rules, string? settings = null)
            : base(rules.Check(Native.ludolog_world_new(rules.Id, Native.Utf8(settings), out ulong id), id)) { }

        private World(ulong id) : base(id) { }

        /// <summary>The latest tick, or -1 before the first.</summary>
        public long Tick => Check(Native.ludolog_world_tick(Id, out long tick), tick);

        /// <summary>Opens what <see cref="Save"/> wrote, under the same rules or newer ones.</summary>
        public static World Restore(Rules rules, string saved, string? settings = null) =>
            new(rules.Check(Native.ludolog_world_restore(rules.Id, Native.Utf8(saved), Native.Utf8(settings), out ulong id), id));

        /// <summary>A snapshot. It shares all storage, so it costs next to nothing.</summary>
        public World Copy() => new(Check(Native.ludolog_world_copy(Id, out ulong id), id));

        /// <summary>Changes some settings.</summary>
        public void Configure(string settings) => Check(Native.ludolog_world_configure(Id, Native.Utf8(settings)));

        /// <summary>Keeps the state, and follows other rules from the next tick.</summary>
        public void SetRules(Rules rules)
        {
            Check(Native.ludolog_world_set_program(Id, rules.Id));
            GC.KeepAlive(rules);
        }

        /// <summary>Adds a fact. For a timed relation it is an event of the next tick.</summary>
        public void Insert(string relation, params Value[] row)
        {
            using var given = new Pinned(row);
            Check(Native.ludolog_world_insert(Id, Native.Utf8(relation), given.Cells, 1, given.Count));
        }

        /// <summary>Adds rows of one width, whose values follow each other. If one is faulty, none is added.</summary>
        public void Extend(string relation, int width, IReadOnlyList<Value> values)
        {
            using var given = new Pinned(values);
            if (width <= 0 || values.Count % width != 0) throw new LudologException($"{values.Count} values make no rows of {width}");
            Check(Native.ludolog_world_insert(Id, Native.Utf8(relation), given.Cells, values.Count / width, width));
        }

        /// <summary>Removes a fact that was given, or one of a state by its key, and says whether it was there.</summary>
        public bool Remove(string relation, params Value[] row)
        {
            using var given = new Pinned(row);
            return Check(Native.ludolog_world_remove(Id, Native.Utf8(relation), given.Cells, given.Count, out byte was), was != 0);
        }

        /// <summary>Removes all that <see cref="Remove"/> can.</summary>
        public void Clear(string relation) => Check(Native.ludolog_world_clear(Id, Native.Utf8(relation)));

        /// <summary>Plays a tick. A step that fails leaves the world as it was.</summary>
        public void Step() => Check(Native.ludolog_world_step(Id));

        /// <summary>Tests one fact.</summary>
        public bool Holds(string relation, params Value[] row)
        {
            using var given = new Pinned(row);
            return Check(Native.ludolog_world_holds(Id, Native.Utf8(relation), given.Cells, given.Count, out byte holds), holds != 0);
        }

        /// <summary>Every fact; for a timed relation, those of the latest tick. Unsorted, equal worlds can differ in their order.</summary>
        public Rows Facts(string relation, bool sorted = true) => Read(relation, Native.Part.Facts, sorted);

        /// <summary>Those that hold in the latest tick but not in the one before.</summary>
        public Rows Appeared(string relation, bool sorted = true) => Read(relation, Native.Part.Appeared, sorted);

        /// <summary>Those that held in the tick before the latest but no longer do.</summary>
        public Rows Vanished(string relation, bool sorted = true) => Read(relation, Native.Part.Vanished, sorted);

        /// <summary>The other columns of the facts that begin with a key. It is an index lookup.</summary>
        public Rows FactsOf(string relation, params Value[] key)
        {
            using var given = new Pinned(key);
            return Check(Native.ludolog_world_facts_of(Id, Native.Utf8(relation), given.Cells, given.Count, out var rows), rows).Take();
        }

        /// <summary>The answers to any rule body. The columns are its variables, in order of appearance.</summary>
        public Rows Query(string goal) => Check(Native.ludolog_world_query(Id, Native.Utf8(goal), out var rows), rows).Take();

        /// <summary>A proof of a goal, or the reasons that it does not hold.</summary>
        public string Why(string goal) => Check(Native.ludolog_world_why(Id, Native.Utf8(goal), out var text), text).Take();

        /// <summary>A number that equal states share, on every platform and in every language.</summary>
        public ulong Checksum() => Check(Native.ludolog_world_checksum(Id, out ulong checksum), checksum);

        /// <summary>Its state as text, without its rules.</summary>
        public string Save() => Check(Native.ludolog_world_save(Id, out var text), text).Take();

        /// <summary>The warnings since the last call. The text is empty if there are none.</summary>
        public string TakeWarnings() => Check(Native.ludolog_world_warnings(Id, out var text), text).Take();

        /// <summary>From any thread, stops the call that is running on it or on a copy, or else the next long one.</summary>
        public void Cancel() => Check(Native.ludolog_cancel(Id));

        private Rows Read(string relation, Native.Part part, bool sorted) =>
            Check(Native.ludolog_world_read(Id, Native.Utf8(relation), sorted ? part : part | Native.Part.Unsorted, out var rows), rows).Take();
    }

    /// <summary>Rules that make a game.</summary>
    public sealed class Game : Handle
    {
        /// <summary>The game that starts at a world's latest tick, or at its tick 0 if it has played none.</summary>
        public Game(World world) : base(world.Check(Native.ludolog_game_new(world.Id, out ulong id), id)) { }

        /// <summary>
        /// Gives the JSON of <c>explore</c>, <c>solve</c>, <c>simulate</c> or <c>tune</c>. Options are a
        /// JSON object: <c>{"plays": 1000}</c>.
        /// </summary>
        public string Playtest(string verb, string? options = null) =>
            Found(Native.ludolog_game_playtest(Id, Native.Utf8(verb), Native.Utf8(options), out var text), text);

        /// <summary>The same for a person: a page of HTML for <c>simulate</c>, and otherwise text.</summary>
        public string Report(string verb, string? options = null) =>
            Found(Native.ludolog_game_report(Id, Native.Utf8(verb), Native.Utf8(options), out var text), text);

        /// <summary>Does now what Think never pauses for: it makes a circuit, or solves a small hidden game. It says whether it could.</summary>
        public bool PrepareSearch(string? search = null) =>
            Check(Native.ludolog_game_prepare_search(Id, Native.Utf8(search), out byte ready), ready != 0);

        /// <summary>The first position.</summary>
        public Position Start() => new(Check(Native.ludolog_game_start(Id, out ulong id), id));

        /// <summary>The warnings since the last call. The text is empty if there are none.</summary>
        public string TakeWarnings() => Check(Native.ludolog_game_warnings(Id, out var text), text).Take();

        /// <summary>From any thread, stops the call that is running on it, its positions or its opponents, or else the next long one.</summary>
        public void Cancel() => Check(Native.ludolog_cancel(Id));

        private string Found(ulong error, Native.Text text)
        {
            GC.KeepAlive(this);
            string findings = text.Take();
            Native.Check(error, findings.Length == 0 ? null : findings);
            return findings;
        }
    }

    /// <summary>One moment of a game. It never changes, so undoing is keeping the old one.</summary>
    public sealed class Position : Handle
    {
        internal Position(ulong id) : base(id) { }

        /// <summary>The number of its tick.</summary>
        public long Tick => Status.Number;

        /// <summary>Whether the game has ended.</summary>
        public bool IsOver => Status.First != 0;

        /// <summary>Whether a cascade goes on, in which only dice are rolled.</summary>
        public bool IsSettling => Status.Second != 0;

        private Native.Status Status => Check(Native.ludolog_position_status(Id, out var status), status);

        /// <summary>A row for each player who moves now, and then for each die: who, its options, and a die's weights.</summary>
        public Rows Choices() => Check(Native.ludolog_position_choices(Id, out var rows), rows).Take();

        /// <summary>The legal moves of a player, or the outcomes of a die.</summary>
        public Value[] Moves(Value who)
        {
            using var given = new Pinned(who);
            return Check(Native.ludolog_position_moves(Id, given.Cells, out var rows), rows).Take().Values;
        }

        /// <summary>The position after one tick. Whoever has one option may be left out.</summary>
        public Position After(params (Value Who, Value What)[] moves)
        {
            using var given = new Pinned(moves.SelectMany(it => new[] { it.Who, it.What }).ToArray());
            return new(Check(Native.ludolog_position_after(Id, given.Cells, moves.Length, out ulong id), id));
        }

        /// <summary>The move of a <c>random</c>, <c>rules</c> or <c>search:N</c> player, or a die's roll. One seed serves a whole play.</summary>
        public Value Choose(Value who, ulong seed, string kind = "random")
        {
            using var given = new Pinned(who);
            return Check(Native.ludolog_position_choose(Id, given.Cells, Native.Utf8(kind), seed, out var rows), rows).Take()[0, 0];
        }

        /// <summary>A row for each player who has a score: who, and how much.</summary>
        public Rows Scores() => Check(Native.ludolog_position_scores(Id, out var rows), rows).Take();

        /// <summary>The facts of <c>show</c>, as column, row and text. For a player, only what it may see.</summary>
        public Rows Board(Value? who = null)
        {
            using var given = new Pinned(who ?? 0);
            return Check(Native.ludolog_position_board(Id, who.HasValue ? given.Cells : null, out var rows), rows).Take();
        }

        /// <summary>All that a player knows. Each row has a tick and three lists: what it did, what it sees, and what is legal for it.</summary>
        public Rows View(Value who)
        {
            using var given = new Pinned(who);
            return Check(Native.ludolog_position_view(Id, given.Cells, out var rows), rows).Take();
        }

        /// <summary>The facts that it carries into later ticks, secrets and all.</summary>
        public Value[] Facts() => Check(Native.ludolog_position_facts(Id, out var rows), rows).Take().Values;

        /// <summary>Starts to search for a player's best move. A search has options such as <c>search:500,depth=40</c>.</summary>
        public Opponent Opponent(Value who, ulong seed = 0, string? search = null)
        {
            using var given = new Pinned(who);
            return new(Check(Native.ludolog_opponent_new(Id, given.Cells, seed, Native.Utf8(search), out ulong id), id));
        }
    }

    /// <summary>A search for one player's moves. It takes one call at a time.</summary>
    public sealed class Opponent : Handle
    {
        internal Opponent(ulong id) : base(id) { }

        /// <summary>The trial plays that it has finished in this position.</summary>
        public long Trials => Status.Number;

        /// <summary>Whether more thinking would change nothing.</summary>
        public bool IsSure => Status.First != 0;

        /// <summary>Whether it has found no position that fits its view, so that its move is a random one.</summary>
        public bool IsBlind => Status.Second != 0;

        private Native.Status Status => Check(Native.ludolog_opponent_status(Id, out var status), status);

        /// <summary>Goes on searching for so long, or until it is sure.</summary>
        public void Think(TimeSpan time) => Check(Native.ludolog_opponent_think(Id, time.TotalSeconds));

        /// <summary>Goes on for so many trial plays. The same seed and calls then give the same move.</summary>
        public void ThinkForTrials(ulong trials) => Check(Native.ludolog_opponent_think_for_trials(Id, trials));

        /// <summary>The best move so far. It is legal even before any thinking.</summary>
        public Value Best() => Check(Native.ludolog_opponent_best(Id, out var rows), rows).Take()[0, 0];

        /// <summary>Goes to a later position in which its player has a move, and keeps what it has found out.</summary>
        public void MoveTo(Position position)
        {
            Check(Native.ludolog_opponent_move_to(Id, position.Id));
            GC.KeepAlive(position);
        }
    }

    // Values as C lays them out, and all else that must not move during one call.
    internal sealed class Pinned : IDisposable
    {
        private List<GCHandle>? pins;

        public Pinned(params Value[] values) : this((IReadOnlyList<Value>)values) { }

        public Pinned(IReadOnlyList<Value> values)
        {
            Cells = new Native.Cell[(values ?? throw new ArgumentNullException(nameof(values))).Count];
            // A queue and no recursion, so that a value of any depth gets to the library's limit.
            Queue<(IReadOnlyList<Value> From, Native.Cell[] To)>? inner = null;
            Dictionary<string, (IntPtr, nint)>? texts = null;
            try
            {
                for (var (from, to) = (values, Cells); ; (from, to) = inner.Dequeue())
                {
                    for (int at = 0; at < to.Length; at++) Fill(from[at], ref to[at]);
                    if (inner is not { Count: > 0 }) break;
                }
            }
            catch
            {
                Dispose();
                throw;
            }

            void Fill(Value value, ref Native.Cell cell)
            {
                cell.Kind = value.Kind;
                if (cell.Kind == ValueKind.Int)
                {
                    cell.Integer = value.AsLong;
                    return;
                }
                if (cell.Kind == ValueKind.Float) cell.Real = value.AsDouble;
                if (value.Name is { } name)
                {
                    if (!(texts ??= new()).TryGetValue(name, out var text))
                    {
                        byte[] bytes = Native.Encode(name);
                        texts[name] = text = (Pin(bytes), bytes.Length - 1);
                    }
                    (cell.Text, cell.Length) = text;
                }
                if (value.Items is { Count: > 0 } items)
                {
                    var cells = new Native.Cell[items.Count];
                    (cell.Items, cell.Count) = (Pin(cells), cells.Length);
                    (inner ??= new()).Enqueue((items, cells));
                }
            }
        }

        public Native.Cell[] Cells { get; }

        public nint Count => Cells.Length;

        public IntPtr Pin(Array? array)
        {
            if (array is null) return IntPtr.Zero;
            var pin = GCHandle.Alloc(array, GCHandleType.Pinned);
            (pins ??= new()).Add(pin);
            return pin.AddrOfPinnedObject();
        }

        public void Dispose() => pins?.ForEach(pin => pin.Free());
    }

    // ludolog.h
    internal static class Native
    {
        private const string Library = "ludolog_c";
        private const CallingConvention C = CallingConvention.Cdecl;

        private static readonly UTF8Encoding Strict = new(false, throwOnInvalidBytes: true);

        [UnmanagedFunctionPointer(C)] public delegate void Ask(IntPtr context, IntPtr inputs, nint count, ulong call);
        [UnmanagedFunctionPointer(C)] public delegate void Release(IntPtr context);

        [Flags] public enum Part : uint { Facts = 0, Appeared = 1, Vanished = 2, Unsorted = 4 }

        // UTF-8 and then a zero.
        public static byte[] Encode(string text)
        {
            try
            {
                var bytes = new byte[Strict.GetByteCount(text) + 1];
                Strict.GetBytes(text, 0, text.Length, bytes, 0);
                return bytes;
            }
            catch (EncoderFallbackException exception)
            {
                throw new LudologException("a text has half of a surrogate pair, so it cannot be UTF-8", inner: exception);
            }
        }

        // A LudologString, which a zero would cut short.
        public static byte[]? Utf8(string? text) =>
            text is null ? null : text.IndexOf('\0') < 0 ? Encode(text) : throw new LudologException("a text has a zero character");

        public static void Check(ulong error, string? findings = null)
        {
            if (error == 0) return;
            var (name, message, json) = (Decode(ludolog_error_kind(error)), Decode(ludolog_error_message(error)), Decode(ludolog_error_json(error)));
            ludolog_close(error);
            var kind = Enum.TryParse(name, ignoreCase: true, out ErrorKind known) ? known : ErrorKind.Input;
            throw new LudologException(message, kind, HostPredicate.Cause(message)) { Json = json, Findings = findings };
        }

        private static string Decode(IntPtr text)
        {
            int length = 0;
            while (Marshal.ReadByte(text, length) != 0) length++;
            return Decode(text, length);
        }

        private static string Decode(IntPtr text, nint length)
        {
            var bytes = new byte[length];
            Marshal.Copy(text, bytes, 0, bytes.Length);
            return Strict.GetString(bytes);
        }

        [StructLayout(LayoutKind.Sequential)]
        public struct Cell
        {
            public ValueKind Kind;
            public long Integer;
            public double Real;
            public IntPtr Text;
            public nint Length;
            public IntPtr Items;
            public nint Count;

            // Reading a field at a time needs neither `unsafe` nor a box for each cell.
            private static readonly int Size = Marshal.SizeOf<Cell>(), IntegerAt = At(nameof(Integer)),
                RealAt = At(nameof(Real)), TextAt = At(nameof(Text)), LengthAt = At(nameof(Length)),
                ItemsAt = At(nameof(Items)), CountAt = At(nameof(Count));

            // The library gives each text once, so `texts` makes one string of it.
            public static Value[] Read(IntPtr cell, nint count, Dictionary<long, string>? texts = null)
            {
                var values = count == 0 ? Array.Empty<Value>() : new Value[count];
                for (int at = 0; at < values.Length; at++, cell += Size)
                {
                    var kind = (ValueKind)Marshal.ReadInt32(cell);
                    values[at] = kind switch
                    {
                        ValueKind.Open => Value.Open,
                        ValueKind.Int => Marshal.ReadInt64(cell, IntegerAt),
                        ValueKind.Float => (Value)BitConverter.Int64BitsToDouble(Marshal.ReadInt64(cell, RealAt)),
                        ValueKind.Symbol => Name(cell, texts ??= new()),
                        _ => Composite(kind, cell, texts ??= new()),
                    };
                }
                return values;
            }

            private static Value Composite(ValueKind kind, IntPtr cell, Dictionary<long, string> texts) =>
                new(kind, kind == ValueKind.Compound ? Name(cell, texts) : null,
                    Read(Marshal.ReadIntPtr(cell, ItemsAt), Marshal.ReadIntPtr(cell, CountAt), texts));

            private static string Name(IntPtr cell, Dictionary<long, string> texts)
            {
                var text = Marshal.ReadIntPtr(cell, TextAt);
                return texts.TryGetValue((long)text, out string? known) ? known : texts[(long)text] = Decode(text, Marshal.ReadIntPtr(cell, LengthAt));
            }

            private static int At(string field) => (int)Marshal.OffsetOf<Cell>(field);
        }

        [StructLayout(LayoutKind.Sequential)]
        public readonly struct Table
        {
            private readonly ulong handle;
            private readonly IntPtr values;
            private readonly nint count, width;

            public Rows Take()
            {
                try { return new Rows(Cell.Read(values, count * width), (int)count, (int)width); }
                finally { ludolog_close(handle); }
            }
        }

        [StructLayout(LayoutKind.Sequential)]
        public readonly struct Text
        {
            private readonly ulong handle;
            private readonly IntPtr text;
            private readonly nint length;

            public string Take()
            {
                try { return Decode(text, length); }
                finally { ludolog_close(handle); }
            }
        }

        // LudologStatus and LudologThought
        [StructLayout(LayoutKind.Sequential)] public struct Status { public long Number; public byte First, Second; }
        [StructLayout(LayoutKind.Sequential)] public struct File { public IntPtr Path, Bytes; public nint Length; }
        [StructLayout(LayoutKind.Sequential)] public struct Predicate { public IntPtr Signature, Function, Context, Release; }
        [StructLayout(LayoutKind.Sequential)] public struct Source { public IntPtr Name, Text, Files; public nint FileCount; public IntPtr Predicates; public nint PredicateCount; }

        [DllImport(Library, CallingConvention = C)] public static extern IntPtr ludolog_error_kind(ulong error);
        [DllImport(Library, CallingConvention = C)] public static extern IntPtr ludolog_error_message(ulong error);
        [DllImport(Library, CallingConvention = C)] public static extern IntPtr ludolog_error_json(ulong error);
        [DllImport(Library, CallingConvention = C)] public static extern byte ludolog_close(ulong handle);
        [DllImport(Library, CallingConvention = C)] public static extern nint ludolog_open_handles();
        [DllImport(Library, CallingConvention = C)] public static extern ulong ludolog_parse(byte[]? text, out Table result);
        [DllImport(Library, CallingConvention = C)] public static extern ulong ludolog_show(Cell[] value, out Text result);
        [DllImport(Library, CallingConvention = C)] public static extern ulong ludolog_compile(in Source rules, out ulong result);
        [DllImport(Library, CallingConvention = C)] public static extern byte ludolog_call_answer(ulong call, Cell[] values, nint count);
        [DllImport(Library, CallingConvention = C)] public static extern void ludolog_call_fail(ulong call, byte[]? message);
        [DllImport(Library, CallingConvention = C)] public static extern ulong ludolog_world_new(ulong program, byte[]? settings, out ulong result);
        [DllImport(Library, CallingConvention = C)] public static extern ulong ludolog_world_restore(ulong program, byte[]? saved, byte[]? settings, out ulong result);
        [DllImport(Library, CallingConvention = C)] public static extern ulong ludolog_world_copy(ulong world, out ulong result);
        [DllImport(Library, CallingConvention = C)] public static extern ulong ludolog_world_configure(ulong world, byte[]? settings);
        [DllImport(Library, CallingConvention = C)] public static extern ulong ludolog_world_set_program(ulong world, ulong program);
        [DllImport(Library, CallingConvention = C)] public static extern ulong ludolog_world_insert(ulong world, byte[]? relation, Cell[] values, nint count, nint width);
        [DllImport(Library, CallingConvention = C)] public static extern ulong ludolog_world_remove(ulong world, byte[]? relation, Cell[] values, nint width, out byte result);
        [DllImport(Library, CallingConvention = C)] public static extern ulong ludolog_world_clear(ulong world, byte[]? relation);
        [DllImport(Library, CallingConvention = C)] public static extern ulong ludolog_world_step(ulong world);
        [DllImport(Library, CallingConvention = C)] public static extern ulong ludolog_world_tick(ulong world, out long result);
        [DllImport(Library, CallingConvention = C)] public static extern ulong ludolog_world_holds(ulong world, byte[]? relation, Cell[] values, nint width, out byte result);
        [DllImport(Library, CallingConvention = C)] public static extern ulong ludolog_world_read(ulong world, byte[]? relation, Part part, out Table result);
        [DllImport(Library, CallingConvention = C)] public static extern ulong ludolog_world_facts_of(ulong world, byte[]? relation, Cell[] key, nint width, out Table result);
        [DllImport(Library, CallingConvention = C)] public static extern ulong ludolog_world_query(ulong world, byte[]? goal, out Table result);
        [DllImport(Library, CallingConvention = C)] public static extern ulong ludolog_world_why(ulong world, byte[]? goal, out Text result);
        [DllImport(Library, CallingConvention = C)] public static extern ulong ludolog_world_checksum(ulong world, out ulong result);
        [DllImport(Library, CallingConvention = C)] public static extern ulong ludolog_world_save(ulong world, out Text result);
        [DllImport(Library, CallingConvention = C)] public static extern ulong ludolog_world_warnings(ulong world, out Text result);
        [DllImport(Library, CallingConvention = C)] public static extern ulong ludolog_game_new(ulong world, out ulong result);
        [DllImport(Library, CallingConvention = C)] public static extern ulong ludolog_game_playtest(ulong game, byte[]? verb, byte[]? options, out Text result);
        [DllImport(Library, CallingConvention = C)] public static extern ulong ludolog_game_report(ulong game, byte[]? verb, byte[]? options, out Text result);
        [DllImport(Library, CallingConvention = C)] public static extern ulong ludolog_game_prepare_search(ulong game, byte[]? search, out byte result);
        [DllImport(Library, CallingConvention = C)] public static extern ulong ludolog_game_start(ulong game, out ulong result);
        [DllImport(Library, CallingConvention = C)] public static extern ulong ludolog_game_warnings(ulong game, out Text result);
        [DllImport(Library, CallingConvention = C)] public static extern ulong ludolog_cancel(ulong handle);
        [DllImport(Library, CallingConvention = C)] public static extern ulong ludolog_position_status(ulong position, out Status result);
        [DllImport(Library, CallingConvention = C)] public static extern ulong ludolog_position_choices(ulong position, out Table result);
        [DllImport(Library, CallingConvention = C)] public static extern ulong ludolog_position_moves(ulong position, Cell[] who, out Table result);
        [DllImport(Library, CallingConvention = C)] public static extern ulong ludolog_position_after(ulong position, Cell[] moves, nint count, out ulong result);
        [DllImport(Library, CallingConvention = C)] public static extern ulong ludolog_position_choose(ulong position, Cell[] who, byte[]? kind, ulong seed, out Table result);
        [DllImport(Library, CallingConvention = C)] public static extern ulong ludolog_position_scores(ulong position, out Table result);
        [DllImport(Library, CallingConvention = C)] public static extern ulong ludolog_position_board(ulong position, Cell[]? who, out Table result);
        [DllImport(Library, CallingConvention = C)] public static extern ulong ludolog_position_view(ulong position, Cell[] who, out Table result);
        [DllImport(Library, CallingConvention = C)] public static extern ulong ludolog_position_facts(ulong position, out Table result);
        [DllImport(Library, CallingConvention = C)] public static extern ulong ludolog_opponent_new(ulong position, Cell[] who, ulong seed, byte[]? search, out ulong result);
        [DllImport(Library, CallingConvention = C)] public static extern ulong ludolog_opponent_think(ulong opponent, double seconds);
        [DllImport(Library, CallingConvention = C)] public static extern ulong ludolog_opponent_think_for_trials(ulong opponent, ulong trials);
        [DllImport(Library, CallingConvention = C)] public static extern ulong ludolog_opponent_best(ulong opponent, out Table result);
        [DllImport(Library, CallingConvention = C)] public static extern ulong ludolog_opponent_status(ulong opponent, out Status result);
        [DllImport(Library, CallingConvention = C)] public static extern ulong ludolog_opponent_move_to(ulong opponent, ulong position);
    }
}
