using System;
using System.Collections.Generic;

namespace Crumple
{
    /// <summary>As ClientOptions in C++, whose header says what each means.</summary>
    public sealed class ClientOptions
    {
        public bool SimulateCloth { get; set; } = true;
        public bool Predict { get; set; } = true;
        public bool LoadLooks { get; set; } = true;
        /// <summary>With true it opens no socket: see <see cref="Client.TakeDatagrams"/>.</summary>
        public bool OwnTransport { get; set; }
        public double AddedLatencyMs { get; set; }
        public double AddedJitterMs { get; set; }
        public double AddedLossPercent { get; set; }
        /// <summary>Files that <c>crumple bake</c> wrote.</summary>
        public IList<string> Packs { get; } = new List<string>();
        /// <summary>Where downloads are kept for next time. Null keeps none.</summary>
        public string? CacheFolder { get; set; }
        public ulong CacheLimitBytes { get; set; } = 1 << 30;
    }

    /// <summary>
    /// One connection to a session. It starts no thread, and one thread at a time may use it. The spans and structs
    /// that it returns are good until its next <see cref="Update"/>.
    /// </summary>
    public sealed unsafe class Client : IDisposable
    {
        private readonly ClientHandle _handle;
        private readonly NativeList<ClientHandle, Contact> _contacts = new(Native.crumple_client_contacts);
        private readonly NativeList<ClientHandle, Message> _messages = new(Native.crumple_client_messages);
        private readonly NativeList<ClientHandle, DataItem> _ownData = new(Native.crumple_client_all_own_data);
        private readonly NativeList<ClientHandle, Datagram> _datagrams = new(Native.crumple_client_take_datagrams);

        /// <summary>Starts to connect.</summary>
        /// <exception cref="CrumpleException">The token, a pack or an option cannot be used.</exception>
        public Client(ReadOnlySpan<byte> token, ClientOptions? options = null)
        {
            options ??= new ClientOptions();
            using var texts = new TextCopies();
            var packs = new IntPtr[options.Packs.Count];
            for (int i = 0; i < packs.Length; i++) packs[i] = (IntPtr)texts.Pointer(options.Packs[i]);
            byte* error = stackalloc byte[CrumpleException.MaxBytes];
            fixed (byte* bytes = token)
            fixed (IntPtr* names = packs)
            {
                var native = new NativeOptions
                {
                    NoCloth = !options.SimulateCloth,
                    NoPrediction = !options.Predict,
                    NoLooks = !options.LoadLooks,
                    OwnTransport = options.OwnTransport,
                    AddedLatencyMs = options.AddedLatencyMs,
                    AddedJitterMs = options.AddedJitterMs,
                    AddedLossPercent = options.AddedLossPercent,
                    Packs = (byte**)names,
                    PackCount = (nuint)packs.Length,
                    CacheFolder = texts.Add(options.CacheFolder),
                    CacheLimitBytes = options.CacheLimitBytes,
                };
                _handle = Native.crumple_client_create(bytes, (nuint)token.Length, &native, (nuint)sizeof(NativeOptions),
                                                       error, CrumpleException.MaxBytes);
            }
            if (_handle.IsInvalid) throw new CrumpleException(error);
            View = new View(Native.crumple_client_view(_handle).OwnedBy(_handle));
        }

        /// <summary>Of the native library, such as "0.1.0".</summary>
        public static string Version => new Text(Native.crumple_version()).ToString();

        /// <summary>All that there is to draw. It lasts as long as the client.</summary>
        public View View { get; }

        public ClientStatus Status => (ClientStatus)Native.crumple_client_status(_handle);
        /// <summary>Why it has ended, in words for the player.</summary>
        public string EndReason => new Text(Native.crumple_client_end_reason(_handle)).ToString();
        /// <summary>While joining, how much of the download under way has come, from 0 to 1.</summary>
        public double JoinProgress => Native.crumple_client_join_progress(_handle);
        /// <summary>It is under 1 while the server cannot keep up with real time.</summary>
        public double ServerSpeed => Native.crumple_client_server_speed(_handle);

        /// <summary>The entity that input controls. A spectator has none.</summary>
        public uint? Seat
        {
            get
            {
                uint entity;
                return Native.crumple_client_seat(_handle, &entity) != 0 ? entity : null;
            }
        }

        public Statistics Statistics
        {
            get
            {
                Statistics read;
                return Native.crumple_client_statistics(_handle, &read, (nuint)sizeof(Statistics)) != 0 ? read : default;
            }
        }

        /// <summary>Reads a token as the HTTP route gives it.</summary>
        /// <exception cref="CrumpleException">It is not one.</exception>
        public static byte[] TokenFromBase64(string text)
        {
            var token = new byte[Constants.TokenBytes];
            fixed (byte* bytes = token)
            {
                if (Native.crumple_token_from_base64(text, bytes) != 0) return token;
            }
            throw new CrumpleException($"a token is {Constants.TokenBytes} bytes, in Base64");
        }

        /// <summary>Sends, receives and moves the shown world on. Call it once a frame; it never blocks.</summary>
        public ClientStatus Update() => (ClientStatus)Native.crumple_client_update(_handle);

        /// <summary>Held until the next call. Values are clamped to their ranges.</summary>
        public void SetInput(Input input) => Native.crumple_client_set_input(_handle, &input, (nuint)sizeof(Input));

        /// <summary>Where a spectator is looking from.</summary>
        public void SetViewpoint(Double3 place) => Native.crumple_client_set_viewpoint(_handle, place.X, place.Y, place.Z);

        /// <summary>Makes the network worse on purpose, to try a game under it.</summary>
        /// <exception cref="CrumpleException">A value is out of range.</exception>
        public void SetConditions(double latencyMs, double jitterMs, double lossPercent)
        {
            if (Native.crumple_client_set_conditions(_handle, latencyMs, jitterMs, lossPercent) == 0)
                throw new CrumpleException("added latency and jitter must be 0 to 10000 ms, and added loss 0 to 100 percent");
        }

        /// <summary>To the game's rules. Returns false unless it is playing, and there are 900 bytes at most.</summary>
        public bool SendMessage(ReadOnlySpan<byte> message)
        {
            fixed (byte* bytes = message) return Native.crumple_client_send_message(_handle, bytes, (nuint)message.Length) != 0;
        }

        /// <summary>Those from the game's rules that the last update received.</summary>
        public ReadOnlySpan<Message> Messages() => _messages.Read(_handle);

        /// <summary>The nearest, while the session's admin has them turned on.</summary>
        public ReadOnlySpan<Contact> Contacts() => _contacts.Read(_handle);

        /// <summary>What the rules show to this player alone, or to their team.</summary>
        public ReadOnlySpan<DataItem> AllOwnData() => _ownData.Read(_handle);

        /// <summary>Empty if the key is not set.</summary>
        public ReadOnlySpan<byte> OwnData(string key)
        {
            nuint size;
            byte* value = Native.crumple_client_own_data(_handle, TextCopies.Whole(key), &size);
            return new ReadOnlySpan<byte>(value, checked((int)size));
        }

        /// <summary>With its own transport: one from the server, for the next update. Returns whether it was queued.</summary>
        public bool ReceiveDatagram(ReadOnlySpan<byte> datagram)
        {
            fixed (byte* bytes = datagram) return Native.crumple_client_receive_datagram(_handle, bytes, (nuint)datagram.Length) != 0;
        }

        /// <summary>With its own transport: those to send, each only once. They are good until the next call.</summary>
        public ReadOnlySpan<Datagram> TakeDatagrams() => _datagrams.ReadOnce(_handle);

        /// <summary>Ends it and tells the server. With its own transport, take the datagrams that say so.</summary>
        public void Leave() => Native.crumple_client_leave(_handle);

        /// <summary>Leaves, and frees all that it and its view have returned.</summary>
        public void Dispose()
        {
            View.Handle.Dispose();
            _handle.Dispose();
        }
    }
}
