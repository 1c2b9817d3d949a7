using System;

namespace Crumple
{
    /// <summary>
    /// One reader of what changes in a view, as Changes in C++. Each list has its removals first, and is good until
    /// the next <see cref="Update"/>.
    /// </summary>
    public sealed unsafe class Changes : IDisposable
    {
        private readonly View _view;
        private readonly ChangesHandle _handle;
        private readonly NativeList<ChangesHandle, Change> _images = new(Native.crumple_changes_images);
        private readonly NativeList<ChangesHandle, Change> _materials = new(Native.crumple_changes_materials);
        private readonly NativeList<ChangesHandle, Change> _meshes = new(Native.crumple_changes_meshes);
        private readonly NativeList<ChangesHandle, Change> _entities = new(Native.crumple_changes_entities);
        private readonly NativeList<ChangesHandle, Change> _bodies = new(Native.crumple_changes_bodies);
        private readonly NativeList<ChangesHandle, InstanceChange> _instances = new(Native.crumple_changes_instances);

        public Changes(View view)
        {
            _view = view;
            _handle = Native.crumple_changes_create(view.Handle);
        }

        /// <summary>Makes the lists. The first call adds everything, and one after the view has gone removes it.</summary>
        public void Update()
        {
            if (Native.crumple_changes_update(_handle) == 0) throw new CrumpleException("the view's changes could not be listed");
            // Or the finalizer's thread could destroy the view while it is being read.
            GC.KeepAlive(_view);
        }

        public ReadOnlySpan<Change> Images() => _images.Read(_handle);
        public ReadOnlySpan<Change> Materials() => _materials.Read(_handle);
        public ReadOnlySpan<Change> Meshes() => _meshes.Read(_handle);
        public ReadOnlySpan<Change> Entities() => _entities.Read(_handle);
        public ReadOnlySpan<Change> Bodies() => _bodies.Read(_handle);
        public ReadOnlySpan<InstanceChange> Instances() => _instances.Read(_handle);

        public void Dispose() => _handle.Dispose();
    }
}
