using System;
using System.Numerics;

namespace Crumple
{
    /// <summary>In the engine's axes and units.</summary>
    public readonly struct Placement
    {
        public readonly Vector3 Position;
        public readonly Quaternion Rotation;

        public Placement(Vector3 position, Quaternion rotation) => (Position, Rotation) = (position, rotation);
    }

    /// <summary>Triangles in the engine's axes, units and winding. The spans are good only during the call.</summary>
    public ref struct MeshData
    {
        public ReadOnlySpan<Vector3> Positions;
        public ReadOnlySpan<Vector3> Normals;
        public ReadOnlySpan<Vector2> Uvs;
        /// <summary>Linear red, green, blue and alpha.</summary>
        public ReadOnlySpan<Vector4> Colours;
        /// <summary>One for each vertex of a dented mesh. Empty for any other.</summary>
        public ReadOnlySpan<VertexDamage> Damage;
        public ReadOnlySpan<int> Indices;
    }

    /// <summary>
    /// An engine's part in drawing a view. Each type is the engine's own, which it makes and is later handed back.
    /// Nothing is removed while anything uses it. What a call is given is good only until it returns.
    /// </summary>
    public interface IEngine<TImage, TMaterial, TMesh, TInstance>
    {
        /// <summary>From an sRGB PNG, JPEG or WebP file.</summary>
        TImage CreateImage(in RenderImage image);
        void RemoveImage(TImage image);

        /// <summary>The image is its type's default if the material has none.</summary>
        TMaterial CreateMaterial(in RenderMaterial material, TImage? image);
        void RemoveMaterial(TMaterial material);

        TMesh CreateMesh(in MeshData data);
        /// <summary>The vertices have changed, as by a dent or a step. The indices and both counts never do.</summary>
        void UpdateMesh(TMesh mesh, in MeshData data);
        void RemoveMesh(TMesh mesh);

        /// <summary>It is visible. The drawable has its tint, and says what it is part of.</summary>
        TInstance CreateInstance(TMesh mesh, TMaterial material, in Drawable drawable, in Placement placement);
        void MoveInstance(TInstance instance, in Placement placement);
        /// <summary>Its tint, damage or body has changed.</summary>
        void UpdateInstance(TInstance instance, in Drawable drawable);
        /// <summary>A pane is hidden while the effects draw it cracked.</summary>
        void ShowInstance(TInstance instance, bool isVisible);
        void RemoveInstance(TInstance instance);

        /// <summary>All the effects of one material, placed at the engine's zero, in place of the last. It may be empty.</summary>
        void SetEffects(EffectMaterial material, in MeshData data);
    }
}
