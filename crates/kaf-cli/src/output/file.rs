//! Files that appear whole or not at all.

use std::fs::{self, File};
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use tempfile::NamedTempFile;

/// An output under way. Dropping it leaves whatever was at its path untouched.
pub struct OutputFile {
    path: PathBuf,
    sink: Sink,
}

enum Sink {
    /// A file beside the destination, which takes its place at the end.
    Staged(NamedTempFile),
    /// Standard output, a device or a pipe.
    Direct(Box<dyn Write>),
}

impl OutputFile {
    pub fn create(path: &Path) -> Result<Self> {
        let sink = if super::is_standard(path) {
            Ok(Sink::Direct(Box::new(io::stdout())))
        } else if is_special(path) {
            File::create(path).map(|file| Sink::Direct(Box::new(file)))
        } else {
            stage(&resolved(path)).map(Sink::Staged)
        };
        Ok(Self { sink: sink.with_context(|| cannot_write(path))?, path: path.into() })
    }

    /// An output that holds what `write` writes.
    pub fn holding(path: &Path, write: impl FnOnce(&mut BufWriter<Self>) -> io::Result<()>) -> Result<Self> {
        let mut buffered = BufWriter::with_capacity(1 << 16, Self::create(path)?);
        let written = write(&mut buffered).and_then(|()| buffered.flush());
        match written {
            Err(error) if error.kind() != io::ErrorKind::BrokenPipe => Err(error).context(cannot_write(path)),
            _ => Ok(buffered.into_parts().0),
        }
    }

    /// Puts the file in its place.
    pub fn commit(self) -> Result<()> {
        let Sink::Staged(file) = self.sink else {
            return Ok(());
        };
        let persist = || {
            file.as_file().sync_data()?;
            file.persist(resolved(&self.path)).map_err(|failure| failure.error)
        };
        persist().map(drop).with_context(|| cannot_write(&self.path))
    }

    /// Leaves the file beside its place, and tells the user that it holds `contents`.
    pub fn keep_aside(self, contents: &str) -> Result<()> {
        if let Sink::Staged(file) = self.sink {
            let (_, path) = file.keep()?;
            super::note(&format!("kept {contents} in {}", path.display()));
        }
        Ok(())
    }

    fn writer(&mut self) -> &mut dyn Write {
        match &mut self.sink {
            Sink::Staged(file) => file,
            Sink::Direct(writer) => writer,
        }
    }
}

impl Write for OutputFile {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.writer().write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.writer().flush()
    }
}

/// Refuses, before any work is done, outputs that cannot be written or that would replace one of
/// the `inputs` or each other. Each path comes with what the user knows it as.
pub fn check_paths(inputs: &[(&str, Option<&Path>)], outputs: &[(&str, Option<&Path>)]) -> Result<()> {
    let mut taken: Vec<(&str, PathBuf)> = Vec::new();
    for &(role, path) in inputs {
        // Standard input may be redirected from a file.
        let file = |path| if super::is_standard(path) { Path::new("/dev/stdin") } else { path };
        taken.extend(path.map(|path| (role, resolved(file(path)))));
    }
    for &(role, path) in outputs {
        let Some(path) = path else { continue };
        ensure!(!path.is_dir(), "{}: it is a folder", cannot_write(path));
        let place = match super::is_standard(path) {
            true => PathBuf::from("-"),
            false if is_special(path) => continue,
            false => OutputFile::create(path).map(|_| resolved(path))?,
        };
        for (other, other_place) in &taken {
            ensure!(
                *other_place != place || (*other, role) == ("--load", "--save"),
                "{role} would write over {}, which is also {other}",
                path.display()
            );
        }
        taken.push((role, place));
    }
    Ok(())
}

fn cannot_write(path: &Path) -> String {
    format!("cannot write {}", path.display())
}

fn is_special(path: &Path) -> bool {
    path.metadata().is_ok_and(|metadata| !metadata.is_file())
}

/// Where `path` leads, through any links, even if nothing is there yet.
fn resolved(path: &Path) -> PathBuf {
    let through_folder = || {
        let absolute = std::path::absolute(path).ok()?;
        Some(absolute.parent()?.canonicalize().ok()?.join(path.file_name()?))
    };
    path.canonicalize().ok().or_else(through_folder).unwrap_or_else(|| path.into())
}

/// Creates `NAME.RANDOM.partial` beside `path`, with the permissions that `path` has or would get.
fn stage(path: &Path) -> io::Result<NamedTempFile> {
    let existing = fs::metadata(path).map(|metadata| metadata.permissions());
    if existing.as_ref().is_ok_and(|permissions| permissions.readonly()) {
        return Err(io::Error::other("it is read-only"));
    }
    let mut prefix = path.file_name().unwrap_or_default().to_owned();
    prefix.push(".");
    let file = tempfile::Builder::new()
        .prefix(&prefix)
        .suffix(".partial")
        .make_in(path.parent().unwrap_or(path), |path| File::create_new(path))?;
    if let Ok(permissions) = existing {
        file.as_file().set_permissions(permissions)?;
    }
    Ok(file)
}
