package example.coatcheck;

import android.app.Activity;
import android.os.Bundle;
import android.webkit.WebSettings;
import android.webkit.WebView;
import android.widget.FrameLayout;

/** Shows the web example from the app's assets, with the card and one tool done natively. */
public final class MainActivity extends Activity {
  private WebView webView;
  private Bridge bridge;

  @Override
  protected void onCreate(Bundle savedState) {
    super.onCreate(savedState);
    webView = new WebView(this);
    WebSettings settings = webView.getSettings();
    settings.setJavaScriptEnabled(true);
    settings.setDomStorageEnabled(true); // The page goes on with its turn after Android has ended the process.
    settings.setAllowFileAccess(false);
    settings.setAllowContentAccess(false);

    bridge = new Bridge(this, webView);
    webView.addJavascriptInterface(bridge, "CoatcheckNative");
    webView.setWebViewClient(new AssetClient(getAssets()));
    webView.loadUrl(AssetClient.START_PAGE);

    FrameLayout frame = new FrameLayout(this);
    frame.setFitsSystemWindows(true);
    frame.addView(webView);
    setContentView(frame);
  }

  @Override
  protected void onDestroy() {
    bridge.close();
    webView.destroy();
    super.onDestroy();
  }
}
