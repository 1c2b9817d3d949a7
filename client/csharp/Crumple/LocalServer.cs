using System;

namespace Crumple
{
    /// <summary>As LocalServerOptions in C++. The rules are the scene's own: its Lua script, or built-in ones.</summary>
    public sealed class LocalServerOptions
    {
        /// <summary>A built-in scene or a file.</summary>
        public string Scene { get; set; } = "derby";
        /// <summary>HOST:PORT, for UDP. Port 0 picks a free one.</summary>
        public string Listen { get; set; } = "127.0.0.1:0";
        /// <summary>The address that tokens name, if it is not <see cref="Listen"/>.</summary>
        public string? PublicAddress { get; set; }
        /// <summary>Where the rules' <c>change_scene</c> finds NAME.toml.</summary>
        public string? SceneFolder { get; set; }
        /// <summary>A file to record the session in, which is replaced. Null records nothing.</summary>
        public string? Log { get; set; }
    }

    /// <summary>
    /// One session inside the player's process, on threads of its own. Any thread may use it. It alone needs the
    /// native library crumple_host.
    /// </summary>
    public sealed unsafe class LocalServer : IDisposable
    {
        private readonly LocalServerHandle _handle;

        /// <exception cref="CrumpleException">The scene, an address or the log cannot be used.</exception>
        public LocalServer(LocalServerOptions? options = null)
        {
            options ??= new LocalServerOptions();
            using var texts = new TextCopies();
            var native = new NativeLocalServerOptions
            {
                Scene = texts.Add(options.Scene),
                Listen = texts.Add(options.Listen),
                PublicAddress = texts.Add(options.PublicAddress),
                SceneFolder = texts.Add(options.SceneFolder),
                Log = texts.Add(options.Log),
            };
            byte* error = stackalloc byte[CrumpleException.MaxBytes];
            _handle = Native.crumple_local_server_create(&native, (nuint)sizeof(NativeLocalServerOptions), error,
                                                         CrumpleException.MaxBytes);
            if (_handle.IsInvalid) throw new CrumpleException(error);
        }

        /// <summary>False once the rules have ended the session, or it has failed.</summary>
        public bool IsRunning => Native.crumple_local_server_is_running(_handle) != 0;

        /// <summary>For one client, here or on another machine, within 30 seconds.</summary>
        /// <param name="player">A later token with the same name takes the same seat. Null for a guest.</param>
        /// <param name="spectator">Whether it only watches.</param>
        /// <param name="data">Up to 128 bytes for the rules.</param>
        /// <exception cref="CrumpleException">The name or the data cannot be used, or the session has ended.</exception>
        public byte[] Token(string? player = null, bool spectator = false, ReadOnlySpan<byte> data = default)
        {
            using var texts = new TextCopies();
            var token = new byte[Constants.TokenBytes];
            byte* error = stackalloc byte[CrumpleException.MaxBytes];
            fixed (byte* given = data, bytes = token)
            {
                var options = new NativeTokenOptions { Player = texts.Add(player), Spectator = spectator, Data = given, DataSize = (nuint)data.Length };
                int isMade = Native.crumple_local_server_token(_handle, &options, (nuint)sizeof(NativeTokenOptions), bytes,
                                                               Constants.TokenBytes, error, CrumpleException.MaxBytes);
                return isMade != 0 ? token : throw new CrumpleException(error);
            }
        }

        /// <summary>The oldest warning or error that waits, such as a script's, or null. Only the newest 256 wait.</summary>
        public string? TakeProblem()
        {
            byte* text = stackalloc byte[CrumpleException.MaxBytes];
            return Native.crumple_local_server_take_problem(_handle, text, CrumpleException.MaxBytes) != 0 ? new Text(text).ToString() : null;
        }

        /// <summary>Tells the clients, and closes the log.</summary>
        public void Dispose() => _handle.Dispose();
    }
}
