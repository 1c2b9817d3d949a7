using System;

namespace Crumple
{
    /// <summary>
    /// A view's cloth, glass, rope, debris and dust, as Effects in C++. One thread may read them while another updates
    /// the client. Keep one reader for a view, since each call of <see cref="Latest"/> ends the frame before it.
    /// </summary>
    public sealed unsafe class Effects : IDisposable
    {
        private readonly EffectsHandle _handle;
        private readonly NativeList<EffectsHandle, EffectMesh> _meshes = new(Native.crumple_effects_meshes);
        private readonly NativeList<EffectsHandle, DustPuff> _dust = new(Native.crumple_effects_dust);
        private readonly NativeList<EffectsHandle, CrackedPane> _crackedPanes = new(Native.crumple_effects_cracked_panes);

        public Effects(View view) => _handle = Native.crumple_effects_create(view.Handle);

        /// <summary>Takes the newest finished frame, which the three lists are then of.</summary>
        public EffectsFrame Latest()
        {
            EffectsFrame frame;
            return Native.crumple_effects_latest(_handle, &frame, (nuint)sizeof(EffectsFrame)) != 0 ? frame : default;
        }

        public ReadOnlySpan<EffectMesh> Meshes() => _meshes.Read(_handle);
        public ReadOnlySpan<DustPuff> Dust() => _dust.Read(_handle);
        /// <summary>Groups that are among the meshes, and so are to be left out when their bodies are drawn.</summary>
        public ReadOnlySpan<CrackedPane> CrackedPanes() => _crackedPanes.Read(_handle);

        /// <summary>Effects and terrain have the most detail near it. With null, all effects are in full detail.</summary>
        public void SetViewpoint(Viewpoint? viewpoint)
        {
            Viewpoint given = viewpoint.GetValueOrDefault();
            Native.crumple_effects_set_viewpoint(_handle, viewpoint.HasValue ? &given : null, (nuint)sizeof(Viewpoint));
        }

        /// <summary>0 is each one's default.</summary>
        /// <exception cref="CrumpleException">A value is out of range.</exception>
        public void SetSettings(EffectsSettings settings)
        {
            if (Native.crumple_effects_set_settings(_handle, &settings, (nuint)sizeof(EffectsSettings)) == 0)
                throw new CrumpleException("detail must be 0.01 to 100, breaks per frame 1 to 1000, and broken panes 10 to 1000");
        }

        public void Dispose() => _handle.Dispose();
    }
}
