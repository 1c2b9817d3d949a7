using System.Numerics;

namespace Crumple
{
    /// <summary>From Crumple's axes to an engine's, as that engine's glTF importer does it, and back.</summary>
    public sealed class Axes
    {
        private readonly Mirror _mirror;
        private readonly bool _flipsV;

        private Axes(Mirror mirror, float unitsInMetre, bool reversesTriangles, bool flipsV) =>
            (_mirror, UnitsInMetre, ReversesTriangles, _flipsV) = (mirror, unitsInMetre, reversesTriangles, flipsV);

        private enum Mirror { None, NegateX, SwapYAndZ }

        /// <summary>Crumple's own, which change nothing.</summary>
        public static Axes Gltf { get; } = new(Mirror.None, 1, reversesTriangles: false, flipsV: false);
        public static Axes Unity { get; } = new(Mirror.NegateX, 1, reversesTriangles: true, flipsV: true);
        public static Axes Unreal { get; } = new(Mirror.SwapYAndZ, 100, reversesTriangles: false, flipsV: false);
        public static Axes Godot { get; } = new(Mirror.None, 1, reversesTriangles: true, flipsV: false);

        public float UnitsInMetre { get; }
        /// <summary>Whether each triangle's indices go in the other order.</summary>
        public bool ReversesTriangles { get; }

        /// <summary>A normal, or any direction. It converts both ways.</summary>
        public Vector3 Direction(Vector3 direction) => _mirror switch
        {
            Mirror.NegateX => new Vector3(-direction.X, direction.Y, direction.Z),
            Mirror.SwapYAndZ => new Vector3(direction.X, direction.Z, direction.Y),
            _ => direction,
        };

        /// <summary>A vertex's position, a velocity or a lattice's offset.</summary>
        public Vector3 Offset(Vector3 offset) => Direction(offset) * UnitsInMetre;

        /// <summary>A place in the world, for an engine whose own zero is at <paramref name="origin"/>.</summary>
        public Vector3 Position(Double3 place, Double3 origin = default) => Offset(place - origin);

        /// <summary>The other way, for a ray or a viewpoint.</summary>
        public Double3 Place(Vector3 position, Double3 origin = default) => origin + Direction(position) / UnitsInMetre;

        /// <summary>It converts both ways. A mirror also reverses the sense of a turn.</summary>
        public Vector3 AngularVelocity(Vector3 spin) => _mirror == Mirror.None ? spin : -Direction(spin);

        /// <summary>It converts both ways.</summary>
        public Quaternion Rotation(Quaternion rotation) =>
            new(AngularVelocity(new Vector3(rotation.X, rotation.Y, rotation.Z)), rotation.W);

        public Vector2 Uv(Vector2 uv) => _flipsV ? new Vector2(uv.X, 1 - uv.Y) : uv;
    }
}
