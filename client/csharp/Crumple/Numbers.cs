using System;
using System.Numerics;
using System.Runtime.InteropServices;

namespace Crumple
{
    /// <summary>A place in the world, which reaches too far for floats.</summary>
    [StructLayout(LayoutKind.Sequential)]
    public readonly struct Double3 : IEquatable<Double3>
    {
        public readonly double X;
        public readonly double Y;
        public readonly double Z;

        public Double3(double x, double y, double z) => (X, Y, Z) = (x, y, z);

        public static Double3 operator +(Double3 place, Vector3 offset) =>
            new(place.X + offset.X, place.Y + offset.Y, place.Z + offset.Z);

        public static Vector3 operator -(Double3 to, Double3 from) =>
            new((float)(to.X - from.X), (float)(to.Y - from.Y), (float)(to.Z - from.Z));

        public static bool operator ==(Double3 left, Double3 right) => left.Equals(right);
        public static bool operator !=(Double3 left, Double3 right) => !left.Equals(right);

        public bool Equals(Double3 other) => X.Equals(other.X) && Y.Equals(other.Y) && Z.Equals(other.Z);
        public override bool Equals(object? obj) => obj is Double3 other && Equals(other);
        public override int GetHashCode() => HashCode.Combine(X, Y, Z);
        public override string ToString() => FormattableString.Invariant($"({X}, {Y}, {Z})");
    }

    /// <summary>An sRGB colour, and its opacity.</summary>
    [StructLayout(LayoutKind.Sequential)]
    public readonly struct Rgba
    {
        private static readonly float[] LinearByByte = MakeTable();

        public readonly byte R;
        public readonly byte G;
        public readonly byte B;
        public readonly byte A;

        public Rgba(byte r, byte g, byte b, byte a) => (R, G, B, A) = (r, g, b, a);

        public Vector4 Linear => new(LinearByByte[R], LinearByByte[G], LinearByByte[B], A / 255f);

        private static float[] MakeTable()
        {
            var table = new float[256];
            for (int i = 0; i < table.Length; i++)
            {
                float value = i / 255f;
                table[i] = value <= 0.04045f ? value / 12.92f : MathF.Pow((value + 0.055f) / 1.055f, 2.4f);
            }
            return table;
        }
    }

    [StructLayout(LayoutKind.Sequential)]
    public readonly struct UInt2
    {
        public readonly uint First;
        public readonly uint Second;
    }

    [StructLayout(LayoutKind.Sequential)]
    public readonly struct UInt3
    {
        public readonly uint X;
        public readonly uint Y;
        public readonly uint Z;
    }
}
