using System;

namespace Crumple
{
    /// <summary>A file, token or option that cannot be used. The message is fit to show a user.</summary>
    public sealed class CrumpleException : Exception
    {
        /// <summary>The room that a call is given for its message.</summary>
        internal const int MaxBytes = 2048;

        public CrumpleException(string message) : base(message) { }

        internal unsafe CrumpleException(byte* message) : base(new Text(message).ToString()) { }
    }
}
