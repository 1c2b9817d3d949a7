using System;
using System.Collections.Generic;
using System.Linq;
using System.Numerics;

namespace Crumple.Tests
{
    /// <summary>Keeps what an engine would, and refuses to lose anything that is in use.</summary>
    internal sealed class FakeEngine : IEngine<FakeEngine.Image, FakeEngine.Material, FakeEngine.Mesh, FakeEngine.Instance>
    {
        public HashSet<Image> Images { get; } = new();
        public HashSet<Material> Materials { get; } = new();
        public HashSet<Mesh> Meshes { get; } = new();
        public HashSet<Instance> Instances { get; } = new();
        public Mesh[] Effects { get; } = Enumerable.Range(0, 6).Select(_ => new Mesh()).ToArray();
        public int Moves { get; private set; }
        public int MeshUpdates { get; private set; }
        public int Count => Images.Count + Materials.Count + Meshes.Count + Instances.Count + Effects.Sum(mesh => mesh.IndexCount);

        public Image CreateImage(in RenderImage image) => Add(Images, new Image { Bytes = image.Bytes.ToArray() });
        public void RemoveImage(Image image) => Remove(Images, image, Materials.Any(material => material.Image == image));

        public Material CreateMaterial(in RenderMaterial material, Image? image) =>
            Add(Materials, new Material { Id = material.Id, Name = material.Name.ToString(), Image = image });

        public void RemoveMaterial(Material material) => Remove(Materials, material, Instances.Any(each => each.Material == material));
        public Mesh CreateMesh(in MeshData data) => Add(Meshes, new Mesh().Set(data));

        public void UpdateMesh(Mesh mesh, in MeshData data)
        {
            Check.That(data.Positions.Length == mesh.VertexCount && data.Indices.Length == mesh.IndexCount, "a mesh keeps its counts");
            mesh.Set(data);
            MeshUpdates++;
        }

        public void RemoveMesh(Mesh mesh) => Remove(Meshes, mesh, Instances.Any(each => each.Mesh == mesh));

        public Instance CreateInstance(Mesh mesh, Material material, in Drawable drawable, in Placement placement)
        {
            Check.That(Meshes.Contains(mesh) && Materials.Contains(material), "its mesh and material are there");
            return Add(Instances, new Instance(mesh, material) { Drawable = drawable, Placement = placement });
        }

        public void MoveInstance(Instance instance, in Placement placement)
        {
            instance.Placement = placement;
            Moves++;
        }

        public void UpdateInstance(Instance instance, in Drawable drawable) => instance.Drawable = drawable;
        public void ShowInstance(Instance instance, bool isVisible) => instance.IsVisible = isVisible;
        public void RemoveInstance(Instance instance) => Remove(Instances, instance, false);
        public void SetEffects(EffectMaterial material, in MeshData data) => Effects[(int)material].Set(data);

        /// <summary>It goes by the view's whole lists, and by Unity's column of the manual's table.</summary>
        public void CheckIsUnityCopyOf(View view, Double3 origin = default)
        {
            ILookup<(uint, uint, uint), Instance> byPart = Instances.ToLookup(each => (each.Drawable.Mesh, each.Drawable.Body, each.Drawable.Index));
            Check.Equal(Instances.Count, view.Drawables().Length, "the count of instances");
            foreach (Drawable drawable in view.Drawables())
            {
                Vector3 offset = drawable.Position - origin;
                var position = new Vector3(-offset.X, offset.Y, offset.Z);
                var rotation = new Quaternion(drawable.Rotation.X, -drawable.Rotation.Y, -drawable.Rotation.Z, drawable.Rotation.W);
                Instance instance = byPart[(drawable.Mesh, drawable.Body, drawable.Index)]
                    .First(each => each.Placement.Position == position && each.Placement.Rotation == rotation);
                Check.Equal((instance.Material.Id, instance.Drawable.Tint, instance.Drawable.Damaged), (drawable.Material, drawable.Tint, drawable.Damaged));
                Check.That(view.TryFindMesh(drawable.Mesh, out RenderMesh mesh), "its mesh is there");
                Check.Equal((instance.Mesh.VertexCount, instance.Mesh.IsDented), (mesh.Vertices.Length, !mesh.Damage.IsEmpty));
                Vector3 sum = Vector3.Zero;
                foreach (ref readonly RenderVertex vertex in mesh.Vertices) sum += vertex.Position;
                Check.Equal(instance.Mesh.Sum, new Vector3(-sum.X, sum.Y, sum.Z), "the sum of its vertices");
            }
        }

        private static T Add<T>(HashSet<T> all, T item)
        {
            all.Add(item);
            return item;
        }

        private static void Remove<T>(HashSet<T> all, T item, bool isUsed) => Check.That(all.Remove(item) && !isUsed, $"the {typeof(T).Name} can go");

        public sealed class Image
        {
            public byte[] Bytes = Array.Empty<byte>();
        }

        public sealed class Material
        {
            public uint Id;
            public string Name = "";
            public Image? Image;
        }

        /// <summary>It keeps only measures, so that setting it allocates nothing.</summary>
        public sealed class Mesh
        {
            public int VertexCount;
            public int IndexCount;
            public bool IsDented;
            public Vector3 Sum;
            /// <summary>Of the first triangle: its corners' cross product along its normal, and its first corner's UV.</summary>
            public float Facing;
            public Vector2 Uv;

            public Mesh Set(in MeshData data)
            {
                (VertexCount, IndexCount, IsDented, Sum) = (data.Positions.Length, data.Indices.Length, !data.Damage.IsEmpty, Vector3.Zero);
                foreach (Vector3 position in data.Positions) Sum += position;
                foreach (int index in data.Indices) Check.That(index >= 0 && index < VertexCount, "each index has a vertex");
                if (IndexCount == 0) return this;
                Vector3 corner = data.Positions[data.Indices[0]];
                Vector3 cross = Vector3.Cross(data.Positions[data.Indices[1]] - corner, data.Positions[data.Indices[2]] - corner);
                (Facing, Uv) = (Vector3.Dot(cross, data.Normals[data.Indices[0]]), data.Uvs[data.Indices[0]]);
                return this;
            }
        }

        public sealed class Instance
        {
            public readonly Mesh Mesh;
            public readonly Material Material;
            public Drawable Drawable;
            public Placement Placement;
            public bool IsVisible = true;

            public Instance(Mesh mesh, Material material) => (Mesh, Material) = (mesh, material);
        }
    }
}
