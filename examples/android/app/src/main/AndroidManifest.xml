<?xml version="1.0" encoding="utf-8"?>
<manifest xmlns:android="http://schemas.android.com/apk/res/android">
  <!-- Only for a model of the user's own. The page itself comes from the assets. -->
  <uses-permission android:name="android.permission.INTERNET" />

  <application android:label="Coatcheck" android:theme="@android:style/Theme.DeviceDefault.NoActionBar">
    <!-- A rotation must not reload the page, which holds the running turn. -->
    <activity
        android:name="example.coatcheck.MainActivity"
        android:configChanges="orientation|screenSize|screenLayout|smallestScreenSize|keyboardHidden|uiMode"
        android:exported="true">
      <intent-filter>
        <action android:name="android.intent.action.MAIN" />
        <category android:name="android.intent.category.LAUNCHER" />
      </intent-filter>
    </activity>
  </application>
</manifest>
