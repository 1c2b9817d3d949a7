using System;

namespace Crumple
{
    /// <summary>An array that is used again and again, and only ever grows.</summary>
    internal sealed class Reused<T>
    {
        private T[] _items = new T[16];

        public Span<T> All => _items;

        /// <summary>What it held is lost if it has to grow.</summary>
        public Span<T> Take(int count)
        {
            if (count > _items.Length) _items = new T[2 * count];
            return _items.AsSpan(0, count);
        }
    }

    /// <summary>One of the C API's lists, and the array that it is copied into.</summary>
    internal sealed unsafe class NativeList<THandle, T> where T : unmanaged
    {
        private readonly Reader _read;
        private readonly Reused<T> _items = new();

        public NativeList(Reader read) => _read = read;

        public delegate nuint Reader(THandle handle, T* items, nuint capacity, nuint itemSize);

        public ReadOnlySpan<T> Read(THandle handle)
        {
            int count = Fill(handle, _items.All);
            return count <= _items.All.Length ? _items.Take(count) : ReadOnce(handle);
        }

        /// <summary>For a list that gives each item only once.</summary>
        public ReadOnlySpan<T> ReadOnce(THandle handle)
        {
            Span<T> items = _items.Take(Fill(handle, default));
            Fill(handle, items);
            return items;
        }

        private int Fill(THandle handle, Span<T> items)
        {
            fixed (T* first = items) return checked((int)_read(handle, first, (nuint)items.Length, (nuint)sizeof(T)));
        }
    }
}
