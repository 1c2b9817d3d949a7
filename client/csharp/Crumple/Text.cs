using System;
using System.Collections.Generic;
using System.Runtime.InteropServices;
using System.Text;

namespace Crumple
{
    /// <summary>UTF-8 that the library owns, which is good for as long as the struct that it came in.</summary>
    public readonly unsafe struct Text
    {
        private const int MaxCharsOnStack = 256;

        private readonly byte* _bytes;

        internal Text(byte* bytes) => _bytes = bytes;

        public ReadOnlySpan<byte> Bytes
        {
            get
            {
                int length = 0;
                while (_bytes != null && _bytes[length] != 0) length++;
                return new ReadOnlySpan<byte>(_bytes, length);
            }
        }

        public bool IsEmpty => _bytes == null || *_bytes == 0;

        /// <summary>Compares without making a string.</summary>
        public bool Is(string text)
        {
            ReadOnlySpan<byte> bytes = Bytes;
            if (Encoding.UTF8.GetByteCount(text) != bytes.Length) return false;
            if (text.Length > MaxCharsOnStack) return ToString() == text;
            byte* encoded = stackalloc byte[bytes.Length + 1];
            fixed (char* characters = text) Encoding.UTF8.GetBytes(characters, text.Length, encoded, bytes.Length);
            return bytes.SequenceEqual(new ReadOnlySpan<byte>(encoded, bytes.Length));
        }

        /// <summary>A copy to keep.</summary>
        public override string ToString() => IsEmpty ? "" : Encoding.UTF8.GetString(_bytes, Bytes.Length);
    }

    [StructLayout(LayoutKind.Sequential)]
    public readonly struct TextPair
    {
        public readonly Text First;
        public readonly Text Second;
    }

    /// <summary>Copies of strings, for the length of one call.</summary>
    internal sealed unsafe class TextCopies : IDisposable
    {
        private readonly List<IntPtr> _copies = new();

        public Text Add(string? text) => new(Pointer(text));

        public byte* Pointer(string? text)
        {
            if (text == null) return null;
            _copies.Add(Marshal.StringToCoTaskMemUTF8(Whole(text)));
            return (byte*)_copies[^1];
        }

        /// <summary>C would take a text with a 0 in it for a shorter one, such as another file's name.</summary>
        public static string Whole(string text) =>
            text.Contains('\0') ? throw new ArgumentException("The text has a null character.", nameof(text)) : text;

        public void Dispose() => _copies.ForEach(Marshal.FreeCoTaskMem);
    }
}
