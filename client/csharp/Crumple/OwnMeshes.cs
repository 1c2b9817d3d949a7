using System;

namespace Crumple
{
    /// <summary>Dents and cracks for a game's own meshes, in Crumple's axes. Any thread may call these.</summary>
    public static unsafe class OwnMeshes
    {
        /// <summary>Moves the vertices and turns their normals, as collision follows the lattice.</summary>
        public static void Deform(Lattice lattice, Span<RenderVertex> vertices)
        {
            fixed (RenderVertex* first = vertices)
                Native.crumple_deform(&lattice, (nuint)sizeof(Lattice), first, (nuint)vertices.Length);
        }

        /// <summary>Also folds them where the metal is crushed. <paramref name="damage"/> is empty, or has one for each.</summary>
        public static void Crease(Lattice lattice, Span<RenderVertex> vertices, ReadOnlySpan<uint> indices,
                                  Span<VertexDamage> damage = default)
        {
            if (!damage.IsEmpty && damage.Length != vertices.Length)
                throw new ArgumentException("It must have one for each vertex.", nameof(damage));
            fixed (RenderVertex* first = vertices)
            fixed (uint* corners = indices)
            fixed (VertexDamage* marks = damage)
            {
                Native.crumple_crease(&lattice, (nuint)sizeof(Lattice), first, (nuint)vertices.Length, corners,
                                      (nuint)indices.Length, marks);
            }
        }

        /// <summary>Triangles to blend over a cracked window or a broken lamp. Returns their vertex count, and writes what fits.</summary>
        public static int Craze(Pane pane, ReadOnlySpan<RenderVertex> vertices, ReadOnlySpan<uint> indices, Span<RenderVertex> cracks)
        {
            fixed (RenderVertex* first = vertices, room = cracks)
            fixed (uint* corners = indices)
            {
                return (int)Native.crumple_craze(&pane, (nuint)sizeof(Pane), first, (nuint)vertices.Length, corners,
                                                 (nuint)indices.Length, room, (nuint)cracks.Length);
            }
        }
    }
}
