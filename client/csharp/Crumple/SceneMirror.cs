using System;
using System.Collections.Generic;
using System.Numerics;

namespace Crumple
{
    public static class SceneMirror
    {
        /// <summary>Spares naming the engine's four types.</summary>
        public static SceneMirror<TImage, TMaterial, TMesh, TInstance> Create<TImage, TMaterial, TMesh, TInstance>(
            View view, IEngine<TImage, TMaterial, TMesh, TInstance> engine, Axes axes) => new(view, engine, axes);
    }

    /// <summary>Keeps an engine's images, materials, meshes and instances equal to a view, by what has changed.</summary>
    public sealed class SceneMirror<TImage, TMaterial, TMesh, TInstance> : IDisposable
    {
        private static readonly int EffectMaterials = Enum.GetValues(typeof(EffectMaterial)).Length;

        private readonly View _view;
        private readonly IEngine<TImage, TMaterial, TMesh, TInstance> _engine;
        private readonly Axes _axes;
        private readonly MeshConverter _converter;
        private readonly Dictionary<uint, TImage> _images = new();
        private readonly Dictionary<uint, TMaterial> _materials = new();
        private readonly Dictionary<uint, TMesh> _meshes = new();
        private readonly Dictionary<uint, Instance> _instances = new();
        /// <summary>Any cracked pane is among these.</summary>
        private readonly HashSet<Instance> _damagedGroups = new();
        private readonly bool[] _hasEffects = new bool[EffectMaterials];
        private bool _hadCrackedPanes;
        private Double3 _shownOrigin;
        private bool _isInUpdate;

        public SceneMirror(View view, IEngine<TImage, TMaterial, TMesh, TInstance> engine, Axes axes)
        {
            (_view, _engine, _axes) = (view, engine, axes);
            _converter = new MeshConverter(axes);
            Changes = new Changes(view);
            Effects = new Effects(view);
        }

        /// <summary>The place that is the engine's zero. Keep it near the camera in a large world. Moving it moves everything.</summary>
        public Double3 Origin { get; set; }
        /// <summary>For its lists of entities and bodies, which are those of the last update. Do not update it.</summary>
        public Changes Changes { get; }
        /// <summary>For its viewpoint, settings and dust.</summary>
        public Effects Effects { get; }

        /// <summary>Call it after the client's or the playback's update. Once the engine has thrown, it can only be disposed.</summary>
        public void Update()
        {
            if (_isInUpdate) throw new InvalidOperationException("An earlier update did not finish, so changes have been lost.");
            _isInUpdate = true;
            Changes.Update();
            ReadOnlySpan<InstanceChange> instances = Changes.Instances();
            ReadOnlySpan<Change> meshes = Changes.Meshes();
            ReadOnlySpan<Change> materials = Changes.Materials();
            ReadOnlySpan<Change> images = Changes.Images();
            foreach (ref readonly InstanceChange change in instances)
            {
                if (change.Kind != ChangeKind.Removed) break;
                Instance instance = Take(_instances, change.Instance);
                _damagedGroups.Remove(instance);
                _engine.RemoveInstance(instance.Own);
            }
            foreach (Change change in Removals(ref meshes)) _engine.RemoveMesh(Take(_meshes, change.Id));
            foreach (Change change in Removals(ref materials)) _engine.RemoveMaterial(Take(_materials, change.Id));
            foreach (Change change in Removals(ref images)) _engine.RemoveImage(Take(_images, change.Id));
            FollowOrigin();
            foreach (Change change in images) AddImage(change.Id);
            foreach (Change change in materials) AddMaterial(change.Id);
            foreach (Change change in meshes) FollowMesh(change);
            foreach (ref readonly InstanceChange change in instances) FollowInstance(change);
            FollowEffects();
            _isInUpdate = false;
        }

        /// <summary>Removes all that it has given the engine.</summary>
        public void Dispose()
        {
            Changes.Dispose();
            Effects.Dispose();
            RemoveAll(_instances, instance => _engine.RemoveInstance(instance.Own));
            RemoveAll(_meshes, _engine.RemoveMesh);
            RemoveAll(_materials, _engine.RemoveMaterial);
            RemoveAll(_images, _engine.RemoveImage);
            for (int material = 0; material < EffectMaterials; material++) SetEffects(material, default);
        }

        /// <summary>Takes them from the front of the list.</summary>
        private static ReadOnlySpan<Change> Removals(ref ReadOnlySpan<Change> changes)
        {
            int count = 0;
            while (count < changes.Length && changes[count].Kind == ChangeKind.Removed) count++;
            ReadOnlySpan<Change> removals = changes[..count];
            changes = changes[count..];
            return removals;
        }

        private static T Take<T>(Dictionary<uint, T> kept, uint id)
        {
            T item = kept[id];
            kept.Remove(id);
            return item;
        }

        private static void RemoveAll<T>(Dictionary<uint, T> kept, Action<T> remove)
        {
            foreach (T item in kept.Values) remove(item);
            kept.Clear();
        }

        private void FollowOrigin()
        {
            if (_shownOrigin == Origin) return;
            _shownOrigin = Origin;
            foreach (Instance instance in _instances.Values) _engine.MoveInstance(instance.Own, Place(instance.Position, instance.Rotation));
        }

        private void AddImage(uint id)
        {
            _view.TryFindImage(id, out RenderImage image);
            _images.Add(id, _engine.CreateImage(image));
        }

        private void AddMaterial(uint id)
        {
            _view.TryFindMaterial(id, out RenderMaterial material);
            _materials.Add(id, _engine.CreateMaterial(material, material.Image != 0 ? _images[material.Image] : default));
        }

        private void FollowMesh(Change change)
        {
            _view.TryFindMesh(change.Id, out RenderMesh mesh);
            MeshData data = _converter.Convert(mesh);
            if (change.Kind == ChangeKind.Added) _meshes.Add(change.Id, _engine.CreateMesh(data));
            else _engine.UpdateMesh(_meshes[change.Id], data);
        }

        private void FollowInstance(in InstanceChange change)
        {
            if (change.Kind == ChangeKind.Removed) return;
            ref readonly Drawable drawable = ref change.Drawable;
            Placement placement = Place(drawable.Position, drawable.Rotation);
            if (change.Kind == ChangeKind.Added)
            {
                TInstance own = _engine.CreateInstance(_meshes[drawable.Mesh], _materials[drawable.Material], drawable, placement);
                _instances.Add(change.Instance, new Instance(own));
            }
            Instance instance = _instances[change.Instance];
            (instance.Position, instance.Rotation) = (drawable.Position, drawable.Rotation);
            if (change.Kind != ChangeKind.Added) _engine.MoveInstance(instance.Own, placement);
            if (change.Kind == ChangeKind.Updated) _engine.UpdateInstance(instance.Own, drawable);
            if (change.Kind == ChangeKind.Moved || drawable.Kind != DrawableKind.Group) return;
            (instance.Body, instance.Group) = (drawable.Body, drawable.Index);
            if (drawable.Damaged) _damagedGroups.Add(instance);
            else if (_damagedGroups.Remove(instance)) Hide(instance, false);
        }

        private void FollowEffects()
        {
            EffectsFrame frame = Effects.Latest();
            ReadOnlySpan<EffectMesh> meshes = Effects.Meshes();
            for (int material = 0; material < EffectMaterials; material++)
                SetEffects(material, _converter.Convert(frame, meshes, (EffectMaterial)material, _shownOrigin));

            ReadOnlySpan<CrackedPane> panes = Effects.CrackedPanes();
            if (panes.IsEmpty && !_hadCrackedPanes) return;
            _hadCrackedPanes = !panes.IsEmpty;
            foreach (Instance instance in _damagedGroups) Hide(instance, instance.IsAmong(panes));
        }

        private void SetEffects(int material, in MeshData data)
        {
            if (!data.Indices.IsEmpty || _hasEffects[material]) _engine.SetEffects((EffectMaterial)material, data);
            _hasEffects[material] = !data.Indices.IsEmpty;
        }

        private void Hide(Instance instance, bool isHidden)
        {
            if (instance.IsHidden != isHidden) _engine.ShowInstance(instance.Own, !isHidden);
            instance.IsHidden = isHidden;
        }

        private Placement Place(Double3 position, Quaternion rotation) =>
            new(_axes.Position(position, _shownOrigin), _axes.Rotation(rotation));

        private sealed class Instance
        {
            public readonly TInstance Own;
            public Double3 Position;
            public Quaternion Rotation;
            public uint Body;
            public uint Group;
            public bool IsHidden;

            public Instance(TInstance own) => Own = own;

            public bool IsAmong(ReadOnlySpan<CrackedPane> panes)
            {
                foreach (CrackedPane pane in panes)
                {
                    if (pane.Body == Body && pane.Group == Group) return true;
                }
                return false;
            }
        }
    }
}
