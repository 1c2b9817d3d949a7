using System;

namespace Crumple
{
    /// <summary>
    /// A world at one moment, in Crumple's axes, as View in C++. The spans and structs that it returns are good until
    /// its client or playback next moves on, or is disposed.
    /// </summary>
    public sealed unsafe class View
    {
        private const uint EveryLayer = uint.MaxValue;
        private const double MinRadius = 0.01;
        private const double MaxRadius = 32;

        private readonly NativeList<ViewHandle, Entity> _entities = new(Native.crumple_view_entities);
        private readonly NativeList<ViewHandle, Body> _bodies = new(Native.crumple_view_bodies);
        private readonly NativeList<ViewHandle, Flag> _flags = new(Native.crumple_view_flags);
        private readonly NativeList<ViewHandle, Hit> _hits = new(Native.crumple_view_hits);
        private readonly NativeList<ViewHandle, DataItem> _data = new(Native.crumple_view_data);
        private readonly NativeList<ViewHandle, Drawable> _drawables = new(Native.crumple_view_drawables);
        private readonly NativeList<ViewHandle, Drawable> _colliders = new(Native.crumple_view_colliders);
        private readonly NativeList<ViewHandle, Vehicle> _vehicles = new(Native.crumple_view_vehicles);
        private readonly NativeList<ViewHandle, Wheel> _wheels = new(Native.crumple_view_wheels);
        private readonly NativeList<ViewHandle, Character> _characters = new(Native.crumple_view_characters);
        private readonly NativeList<ViewHandle, Bone> _bones = new(Native.crumple_view_bones);
        private readonly NativeList<ViewHandle, Lattice> _lattices = new(Native.crumple_view_lattices);
        private readonly NativeList<ViewHandle, Zone> _zones = new(Native.crumple_view_zones);
        private readonly NativeList<ViewHandle, Pane> _panes = new(Native.crumple_view_panes);
        private readonly NativeList<ViewHandle, Pane> _lamps = new(Native.crumple_view_lamps);
        private readonly NativeList<ViewHandle, Bond> _bonds = new(Native.crumple_view_bonds);
        private readonly NativeList<ViewHandle, Stress> _stresses = new(Native.crumple_view_stresses);
        private readonly NativeList<ViewHandle, Water> _waters = new(Native.crumple_view_waters);
        private readonly Reused<Overlap> _overlaps = new();

        internal View(ViewHandle handle) => Handle = handle;

        /// <summary>The server's tick that is shown, with its fraction.</summary>
        public double Tick => Native.crumple_view_tick(Handle);
        public int TickRate => Native.crumple_view_tick_rate(Handle);

        internal ViewHandle Handle { get; }

        /// <summary>In no particular order, as bodies, flags and hits are.</summary>
        public ReadOnlySpan<Entity> Entities() => _entities.Read(Handle);
        public ReadOnlySpan<Body> Bodies() => _bodies.Read(Handle);
        public ReadOnlySpan<Flag> Flags() => _flags.Read(Handle);
        /// <summary>What came within earshot in the last update.</summary>
        public ReadOnlySpan<Hit> Hits() => _hits.Read(Handle);
        /// <summary>The world's key-value data, in order of key.</summary>
        public ReadOnlySpan<DataItem> AllData() => _data.Read(Handle);
        /// <summary>Every body, piece, part and wheel, in order of mesh. It copies them all: <see cref="Changes"/> costs less.</summary>
        public ReadOnlySpan<Drawable> Drawables() => _drawables.Read(Handle);
        /// <summary>The collision shapes, for an overlay.</summary>
        public ReadOnlySpan<Drawable> Colliders() => _colliders.Read(Handle);
        public ReadOnlySpan<Vehicle> Vehicles() => _vehicles.Read(Handle);
        /// <summary>Those of every vehicle, in the same order.</summary>
        public ReadOnlySpan<Wheel> Wheels() => _wheels.Read(Handle);
        public ReadOnlySpan<Character> Characters() => _characters.Read(Handle);
        /// <summary>Those of every character, in the same order.</summary>
        public ReadOnlySpan<Bone> Bones() => _bones.Read(Handle);
        public ReadOnlySpan<Lattice> Lattices() => _lattices.Read(Handle);
        public ReadOnlySpan<Zone> Zones() => _zones.Read(Handle);
        public ReadOnlySpan<Pane> Panes() => _panes.Read(Handle);
        public ReadOnlySpan<Pane> Lamps() => _lamps.Read(Handle);
        public ReadOnlySpan<Bond> Bonds() => _bonds.Read(Handle);
        /// <summary>For a designer's overlay: it solves each structure that has changed, at once.</summary>
        public ReadOnlySpan<Stress> Stresses() => _stresses.Read(Handle);
        public ReadOnlySpan<Water> Waters() => _waters.Read(Handle);

        /// <summary>Empty if the key is not set.</summary>
        public ReadOnlySpan<byte> Data(string key)
        {
            DataItem item;
            bool isSet = Native.crumple_view_find_data(Handle, TextCopies.Whole(key), &item, (nuint)sizeof(DataItem)) != 0;
            return isSet ? item.Value : default;
        }

        public bool TryFindEntity(uint id, out Entity entity)
        {
            entity = default;
            fixed (Entity* found = &entity) return Native.crumple_view_find_entity(Handle, id, found, (nuint)sizeof(Entity)) != 0;
        }

        /// <summary>It looks through them all, so keep the id.</summary>
        public bool TryFindEntity(string name, out Entity entity)
        {
            entity = default;
            fixed (Entity* found = &entity) return Native.crumple_view_find_entity_named(Handle, TextCopies.Whole(name), found, (nuint)sizeof(Entity)) != 0;
        }

        public bool TryFindBody(uint id, out Body body)
        {
            body = default;
            fixed (Body* found = &body) return Native.crumple_view_find_body(Handle, id, found, (nuint)sizeof(Body)) != 0;
        }

        /// <summary>The one that is no part or limb. Of a breakable's, it is the oldest.</summary>
        public bool TryFindMainBody(uint entity, out Body body)
        {
            body = default;
            fixed (Body* found = &body) return Native.crumple_view_main_body_of(Handle, entity, found, (nuint)sizeof(Body)) != 0;
        }

        /// <summary>False unless the entity is a character in a vehicle.</summary>
        public bool TryFindSeating(uint entity, out Seating seating)
        {
            seating = default;
            fixed (Seating* found = &seating) return Native.crumple_view_seating_of(Handle, entity, found, (nuint)sizeof(Seating)) != 0;
        }

        public bool TryFindMesh(uint id, out RenderMesh mesh)
        {
            mesh = default;
            fixed (RenderMesh* found = &mesh) return Native.crumple_view_find_mesh(Handle, id, found, (nuint)sizeof(RenderMesh)) != 0;
        }

        public bool TryFindMaterial(uint id, out RenderMaterial material)
        {
            material = default;
            fixed (RenderMaterial* found = &material) return Native.crumple_view_find_material(Handle, id, found, (nuint)sizeof(RenderMaterial)) != 0;
        }

        public bool TryFindImage(uint id, out RenderImage image)
        {
            image = default;
            fixed (RenderImage* found = &image) return Native.crumple_view_find_image(Handle, id, found, (nuint)sizeof(RenderImage)) != 0;
        }

        /// <summary>The first thing along a line that has a layer in the mask, and is not an ignored entity.</summary>
        public bool CastRay(Double3 from, Double3 to, out RayHit hit, ReadOnlySpan<uint> ignore = default, uint mask = EveryLayer) =>
            Cast(from, to, null, out hit, ignore, mask);

        /// <summary>The same for a ball, of 0.01 to 32 m. The hit's distance is how far it can go.</summary>
        public bool SweepSphere(Double3 from, Double3 to, double radius, out RayHit hit, ReadOnlySpan<uint> ignore = default,
                                uint mask = EveryLayer) =>
            Cast(from, to, InRange(radius), out hit, ignore, mask);

        /// <summary>The bodies that a ball touches. They are good until the next call.</summary>
        public ReadOnlySpan<Overlap> OverlapSphere(Double3 centre, double radius, ReadOnlySpan<uint> ignore = default,
                                                   uint mask = EveryLayer)
        {
            var sphere = new NativeSphere { Centre = centre, Radius = InRange(radius), IgnoreCount = (nuint)ignore.Length, Mask = mask };
            if (mask == 0) return default;
            fixed (uint* ignored = ignore)
            {
                sphere.Ignore = ignored;
                int count = FindOverlaps(&sphere);
                bool hasFitted = count <= _overlaps.All.Length;
                Span<Overlap> found = _overlaps.Take(count);
                if (!hasFitted) FindOverlaps(&sphere);
                return found;
            }
        }

        private static double InRange(double radius) => radius is >= MinRadius and <= MaxRadius
            ? radius
            : throw new ArgumentOutOfRangeException(nameof(radius), radius, "A sphere's radius must be 0.01 to 32 m.");

        private int FindOverlaps(NativeSphere* sphere)
        {
            fixed (Overlap* first = _overlaps.All)
            {
                return (int)Native.crumple_view_overlap_sphere(Handle, sphere, (nuint)sizeof(NativeSphere), first,
                                                               (nuint)_overlaps.All.Length, (nuint)sizeof(Overlap));
            }
        }

        private bool Cast(Double3 from, Double3 to, double? radius, out RayHit hit, ReadOnlySpan<uint> ignore, uint mask)
        {
            hit = default;
            // To C, that would mean every layer.
            if (mask == 0) return false;
            fixed (uint* ignored = ignore)
            fixed (RayHit* found = &hit)
            {
                var ray = new NativeRay { From = from, To = to, Ignore = ignored, IgnoreCount = (nuint)ignore.Length, Mask = mask };
                int hasHit = radius is double ball
                    ? Native.crumple_view_sweep_sphere(Handle, &ray, (nuint)sizeof(NativeRay), ball, found, (nuint)sizeof(RayHit))
                    : Native.crumple_view_cast_ray(Handle, &ray, (nuint)sizeof(NativeRay), found, (nuint)sizeof(RayHit));
                return hasHit != 0;
            }
        }
    }
}
