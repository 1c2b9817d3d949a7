using System;
using System.Numerics;

namespace Crumple
{
    /// <summary>Makes <see cref="MeshData"/>, which is good until it makes the next.</summary>
    internal sealed class MeshConverter
    {
        private readonly Axes _axes;
        private readonly Reused<Vector3> _positions = new();
        private readonly Reused<Vector3> _normals = new();
        private readonly Reused<Vector2> _uvs = new();
        private readonly Reused<Vector4> _colours = new();
        private readonly Reused<int> _indices = new();

        public MeshConverter(Axes axes) => _axes = axes;

        public MeshData Convert(RenderMesh mesh)
        {
            ReadOnlySpan<RenderVertex> vertices = mesh.Vertices;
            Streams streams = Take(vertices.Length, mesh.Indices.Length);
            for (int i = 0; i < vertices.Length; i++)
            {
                ref readonly RenderVertex vertex = ref vertices[i];
                Put(streams, i, vertex.Position, vertex.Normal, vertex.Uv, vertex.Colour);
            }
            PutTriangles(mesh.Indices, 0, streams.Indices);
            return streams.With(mesh.Damage);
        }

        /// <summary>Joins the frame's meshes of one material, which are each around an origin of their own.</summary>
        public MeshData Convert(EffectsFrame frame, ReadOnlySpan<EffectMesh> meshes, EffectMaterial material, Double3 origin)
        {
            Streams streams = Take(frame.Vertices.Length, frame.Indices.Length);
            int vertexCount = 0;
            int indexCount = 0;
            foreach (ref readonly EffectMesh mesh in meshes)
            {
                if (mesh.Material != material) continue;
                PutTriangles(frame.Indices.Slice((int)mesh.FirstIndex, (int)mesh.IndexCount), vertexCount, streams.Indices[indexCount..]);
                indexCount += (int)mesh.IndexCount;
                Vector3 offset = mesh.Origin - origin;
                foreach (ref readonly EffectVertex vertex in frame.Vertices.Slice((int)mesh.FirstVertex, (int)mesh.VertexCount))
                    Put(streams, vertexCount++, offset + vertex.Position, vertex.Normal, vertex.Uv, vertex.Colour.Linear);
            }
            return Take(vertexCount, indexCount).With(default);
        }

        private Streams Take(int vertices, int indices) => new()
        {
            Positions = _positions.Take(vertices),
            Normals = _normals.Take(vertices),
            Uvs = _uvs.Take(vertices),
            Colours = _colours.Take(vertices),
            Indices = _indices.Take(indices),
        };

        private void Put(in Streams streams, int index, Vector3 position, Vector3 normal, Vector2 uv, Vector4 colour)
        {
            streams.Positions[index] = _axes.Offset(position);
            streams.Normals[index] = _axes.Direction(normal);
            streams.Uvs[index] = _axes.Uv(uv);
            streams.Colours[index] = colour;
        }

        private void PutTriangles(ReadOnlySpan<uint> from, int firstVertex, Span<int> to)
        {
            int second = _axes.ReversesTriangles ? 2 : 1;
            for (int i = 0; i < from.Length; i += 3)
            {
                to[i] = firstVertex + (int)from[i];
                to[i + 1] = firstVertex + (int)from[i + second];
                to[i + 2] = firstVertex + (int)from[i + 3 - second];
            }
        }

        private ref struct Streams
        {
            public Span<Vector3> Positions;
            public Span<Vector3> Normals;
            public Span<Vector2> Uvs;
            public Span<Vector4> Colours;
            public Span<int> Indices;

            public readonly MeshData With(ReadOnlySpan<VertexDamage> damage) =>
                new() { Positions = Positions, Normals = Normals, Uvs = Uvs, Colours = Colours, Damage = damage, Indices = Indices };
        }
    }
}
