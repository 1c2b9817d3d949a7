using System;

namespace Crumple
{
    /// <summary>
    /// Plays a session's log, as Playback in C++. One thread at a time may use it. The spans and structs that it
    /// returns are good until it next moves. A move throws <see cref="CrumpleException"/> if the file has changed.
    /// </summary>
    public sealed unsafe class Playback : IDisposable
    {
        private readonly PlaybackHandle _handle;
        private readonly NativeList<PlaybackHandle, TimelineEvent> _events = new(Native.crumple_playback_events);
        private readonly NativeList<PlaybackHandle, RecordedPlayer> _players = new(Native.crumple_playback_players);
        private readonly NativeList<PlaybackHandle, Input> _inputs = new(Native.crumple_playback_inputs);

        /// <summary>Reads the log through once, and stands at its first tick, not paused.</summary>
        /// <exception cref="CrumpleException">The file cannot be read, or is no log.</exception>
        public Playback(string file, bool simulateCloth = true)
        {
            var options = new NativePlaybackOptions { NoCloth = !simulateCloth };
            byte* error = stackalloc byte[CrumpleException.MaxBytes];
            _handle = Native.crumple_playback_create(TextCopies.Whole(file), &options, (nuint)sizeof(NativePlaybackOptions), error,
                                                     CrumpleException.MaxBytes);
            if (_handle.IsInvalid) throw new CrumpleException(error);
            View = new View(Native.crumple_playback_view(_handle).OwnedBy(_handle));
        }

        public View View { get; }
        public long FirstTick => Native.crumple_playback_first_tick(_handle);
        public long LastTick => Native.crumple_playback_last_tick(_handle);
        /// <summary>Why it ends early, if the log is cut off or damaged. Otherwise empty.</summary>
        public string Warning => new Text(Native.crumple_playback_warning(_handle)).ToString();

        public bool Paused
        {
            get => Native.crumple_playback_paused(_handle) != 0;
            set => Native.crumple_playback_set_paused(_handle, value ? 1 : 0);
        }

        /// <summary>Played seconds for each real one. It is held within 1/64 to 64.</summary>
        public double Speed
        {
            get => Native.crumple_playback_speed(_handle);
            set => Native.crumple_playback_set_speed(_handle, value);
        }

        /// <summary>For a timeline, in order of tick.</summary>
        public ReadOnlySpan<TimelineEvent> Events() => _events.Read(_handle);
        /// <summary>Those in the session at the tick that is shown.</summary>
        public ReadOnlySpan<RecordedPlayer> Players() => _players.Read(_handle);
        /// <summary>That of every player, in the same order.</summary>
        public ReadOnlySpan<Input> Inputs() => _inputs.Read(_handle);

        /// <summary>Moves on by this much real time, unless it is paused. It stops at the last tick.</summary>
        public void Update(double seconds) => Require(Native.crumple_playback_update(_handle, seconds));
        public void Seek(double tick) => Require(Native.crumple_playback_seek(_handle, tick));
        /// <summary>Pauses, and moves by whole ticks, forwards or back.</summary>
        public void Step(long ticks) => Require(Native.crumple_playback_step(_handle, ticks));

        public void Dispose()
        {
            View.Handle.Dispose();
            _handle.Dispose();
        }

        private void Require(int hasMoved)
        {
            if (hasMoved == 0) throw new CrumpleException(Native.crumple_playback_failure(_handle));
        }
    }
}
