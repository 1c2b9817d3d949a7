using System;
using System.Runtime.InteropServices;

namespace Crumple
{
    /// <summary>Something of the C API's. A call that is given one after it is disposed throws.</summary>
    internal abstract class Handle : SafeHandle
    {
        protected Handle() : base(IntPtr.Zero, ownsHandle: true) { }

        public sealed override bool IsInvalid => handle == IntPtr.Zero;

        protected abstract void Release();

        protected sealed override bool ReleaseHandle()
        {
            Release();
            return true;
        }
    }

    /// <summary>A view lasts as long as its client or playback, so it keeps that from being released.</summary>
    internal sealed class ViewHandle : Handle
    {
        private Handle? _owner;

        public ViewHandle OwnedBy(Handle owner)
        {
            bool isHeld = false;
            owner.DangerousAddRef(ref isHeld);
            _owner = owner;
            return this;
        }

        protected override void Release() => _owner?.DangerousRelease();
    }
}
